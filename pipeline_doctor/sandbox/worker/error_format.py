"""Formats an exception raised in a worker for the agent."""

import traceback

from pipeline_doctor.engines.error_messages import format_line_error
from pipeline_doctor.engines.policy import HELPER_PACKAGE, STAGE_FILENAME, CodeRejectedError
from pipeline_doctor.sandbox.worker.run_context import OutputLimitError

READ_ADVICE = (
    "a stage cannot read files or databases. Declare the data under `sources` in pipeline.yaml and list it in the "
    "stage's `inputs`: it is then a DataFrame with the source's name, and the first input is also `df`"
)
WRITE_ADVICE = "a stage cannot write files. Assign the DataFrame to `result`, and list the stage under `outputs`"


def format_error(error: BaseException, code: str = "") -> str:
    """Return a non-empty message for `error`, with the line of `code` that raised it."""
    frames = list(traceback.walk_tb(error.__traceback__))
    line_numbers = [line_number for frame, line_number in frames if frame.f_code.co_filename == STAGE_FILENAME]
    type_name = type(error).__name__
    message = str(error) if isinstance(error, CodeRejectedError | OutputLimitError) else f"{type_name}: {error}"
    if isinstance(error, SyntaxError) and error.filename == STAGE_FILENAME:
        line_numbers = [error.lineno or 1]
        message = f"{type_name}: {error.msg}"
    elif isinstance(error, MemoryError):
        message = "MemoryError: the code went over the sandbox's memory limit"
    elif isinstance(error, OSError | ImportError):
        pandas_calls = [
            frame.f_code.co_name.lstrip("_")
            for frame, _ in frames
            if frame.f_globals.get("__name__", "").startswith(("pandas.", "pipeline_doctor.sandbox.worker.preload"))
        ]
        if any(name.startswith("read_") for name in pandas_calls):
            message += f" ({READ_ADVICE})"
        elif isinstance(error, OSError) and any(name.startswith("to_") for name in pandas_calls):
            message += f" ({WRITE_ADVICE})"
        elif isinstance(error, PermissionError):
            message += " (the sandbox allows no files, sockets or processes)"
    for frame, line_number in reversed(frames):
        if (filename := frame.f_code.co_filename).startswith(f"{HELPER_PACKAGE}/"):
            message += f" (in {filename.partition('/')[2]}, line {line_number})"
            break
    return format_line_error(code, line_numbers[-1], message) if line_numbers else message or type_name
