"""The context of one run: captured output, fixed seeds, and settings that are restored afterwards."""

import decimal
import io
import random
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

MAX_PRINTED_CHARACTERS = 1_000_000


class OutputLimitError(BaseException):
    """The code printed too much. This is not an `Exception`, so that `except Exception` in a stage cannot catch it."""


class CapturedOutput(io.StringIO):
    """Standard output, standard error and warnings, up to `MAX_PRINTED_CHARACTERS`."""

    def write(self, text: str) -> int:
        if self.tell() + len(text) > MAX_PRINTED_CHARACTERS:
            raise OutputLimitError(f"the code printed more than {MAX_PRINTED_CHARACTERS:,} characters; print less")
        return super().write(text)

    def show_warning(self, message: Warning | str, category: type[Warning], *_: Any) -> None:
        print(f"{category.__name__}:", str(message).strip().partition("\n")[0], file=self)


@contextmanager
def isolate_run() -> Iterator[CapturedOutput]:
    """Capture output, seed the random generators, and restore the warning, numpy and decimal settings on exit.

    These are the only shared settings that `side_effects` lets code change without a worker replacement.
    """
    output = CapturedOutput()
    random.seed(0)
    np.random.seed(0)
    with redirect_stdout(output), redirect_stderr(output), warnings.catch_warnings():
        warnings.showwarning = output.show_warning  # type: ignore[assignment]
        with np.errstate(), np.printoptions(), decimal.localcontext():
            yield output
