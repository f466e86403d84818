"""Size limits for one source."""

from pipeline_doctor.pipelines.model import PipelineError

LIMITS = {
    "bytes": 2**30,
    "rows": 5_000_000,
    "columns": 1_000,
    "cells": 200_000_000,
    "characters in a row": 2**20,
}


def check_size(unit: str, amount: int) -> None:
    if amount > LIMITS[unit]:
        raise PipelineError(f"it exceeds the limit of {LIMITS[unit]:,} {unit}; supply a smaller extract")


def check_shape(row_count: int, column_count: int) -> None:
    check_size("rows", row_count)
    check_size("columns", column_count)
    check_size("cells", row_count * column_count)
