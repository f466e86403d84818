"""Resolves the `source.column` references of `links`, `allow_columns` and `mask_columns` against the data."""

from collections.abc import Iterable

from pipeline_doctor.pipelines.model import Pipeline, PipelineError
from pipeline_doctor.tasks.custom.lineage.model import SourceColumn
from pipeline_doctor.tasks.custom.source_data import SourceTables

ALL_COLUMNS = "*"


def resolve_columns(
    pipeline: Pipeline, tables: SourceTables, entry: str, references: Iterable[str]
) -> list[SourceColumn]:
    """Return the columns that `references` name. Sources that are not in `tables` feed no task, and are skipped."""
    columns = []
    for reference in references:
        source, _, name = reference.partition(".")
        if source not in tables:
            continue
        available = tables[source].column_names
        if name != ALL_COLUMNS and name not in available:
            raise PipelineError(
                f"{pipeline.location}: {entry}: {source} has no column {name!r}; choose from {', '.join(available)}"
            )
        columns += [SourceColumn(source, column) for column in available if name in (column, ALL_COLUMNS)]
    return columns
