"""Runs pandas code on copies of its input tables."""

import copy
import inspect
from annotationlib import Format
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from pipeline_doctor.engines.columns import WorkerTable, iter_column_arrays
from pipeline_doctor.engines.helper_importer import provide_helpers
from pipeline_doctor.engines.policy import CodeRejectedError
from pipeline_doctor.engines.python_program import PythonProgram, parse_program


def execute(code: str, inputs: Mapping[str, WorkerTable], max_rows: int) -> object:
    return run_program(parse_program(code), inputs)


def run_program(program: PythonProgram, inputs: Mapping[str, WorkerTable]) -> object:
    """Run `program` on copies of `inputs`. Return what its entry point returns, or else its `result`, or None."""
    tables = {name: _copy_frame(table.frame) for name, table in inputs.items()}
    first_table = next(iter(tables.values()), None)
    with provide_helpers(program) as stage_builtins:
        scope = {"__builtins__": stage_builtins, "__name__": "__main__", "pd": pd, "np": np, **tables}
        scope.setdefault("df", first_table)
        exec(program.stage.bytecode, scope)
        if program.entry_point is None:
            return scope.get("result")
        # Statements outside the function, such as the repair of a drifted source, may have reassigned an input.
        arguments = {
            name: scope[name] if isinstance(scope.get(name), pd.DataFrame) else tables[name] for name in tables
        }
        if arguments and scope.get("df") is not first_table and isinstance(scope.get("df"), pd.DataFrame):
            arguments[next(iter(arguments))] = scope["df"]
        return _call_entry_point(program.entry_point, scope[program.entry_point], arguments)


def _call_entry_point(name: str, function: Callable[..., object], tables: Mapping[str, object]) -> object:
    """Pass each table to the parameter of the same name, and the others, in order, to the required parameters."""
    signature = inspect.signature(function, annotation_format=Format.STRING)
    bound = signature.bind_partial()
    unmatched_names = [table_name for table_name in tables if table_name not in signature.parameters]
    for parameter in signature.parameters.values():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        if parameter.name in tables:
            bound.arguments[parameter.name] = tables[parameter.name]
        elif parameter.default is parameter.empty:
            if not unmatched_names:
                raise CodeRejectedError(
                    f"the parameter {parameter.name} of {name}() has no default and matches no input; "
                    f"the inputs are {', '.join(tables)}"
                )
            bound.arguments[parameter.name] = tables[unmatched_names.pop(0)]
    result = function(*bound.args, **bound.kwargs)
    if not isinstance(result, pd.DataFrame):
        raise CodeRejectedError(
            f"the code must assign a DataFrame to `result`, or {name}() must return one, not {type(result).__name__}"
        )
    return result


def _copy_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a deep copy. Copy-on-write does not cover writes through `.array`, `.columns.values` or list cells."""
    copied = frame.copy()
    copied.columns = frame.columns.copy(deep=True)
    if not isinstance(frame.index, pd.RangeIndex):
        copied.index = frame.index.copy(deep=True)
    for index, cells in enumerate(iter_column_arrays(frame)):
        if cells.dtype is np.dtype(object) and pd.api.types.infer_dtype(cells).startswith("mixed"):
            copied.isetitem(index, pd.Series(copy.deepcopy(cells), copied.index, object))
    return copied
