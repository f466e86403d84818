"""Monitoring alerts: true statements about a run, which need not relate to a fault."""

from collections.abc import Iterator, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.engines.columns import deserialize_table
from pipeline_doctor.pipelines.model import Pipeline
from pipeline_doctor.sandbox.graph import SourceNode


def generate_alerts(pipeline: Pipeline, sources: Mapping[str, SourceNode], row_counts: Mapping[str, int]) -> list[str]:
    """Return every alert for a run on `sources`. `row_counts` has an entry for each table that was computed."""
    alerts = [
        alert
        for name, source in sources.items()
        for alert in _generate_source_alerts(name, deserialize_table(source.data))
    ]
    for stage in pipeline.stages:
        input_count = row_counts.get(stage.inputs[0])
        output_count = row_counts.get(stage.id)
        if input_count and output_count and 0.3 < output_count / input_count < 3 and output_count != input_count:
            difference = abs(output_count - input_count)
            direction = "fewer" if output_count < input_count else "more"
            alerts.append(f"Volume: `{stage.id}` wrote {difference:,} {direction} rows than `{stage.inputs[0]}` has.")
    return alerts


def _generate_source_alerts(source_name: str, table: pa.Table) -> Iterator[str]:
    for column_name, values in zip(table.column_names, table.columns, strict=True):
        label = f"`{source_name}.{column_name}`"
        if values.null_count:
            yield f"Completeness: {label} is null in {values.null_count / len(values):.1%} of rows."
        elif pa.types.is_floating(values.type) and len(values):
            mean = pc.mean(values).as_py()
            maximum = pc.max(values).as_py()
            if maximum > 4 * mean > 0:
                yield f"Outliers: the maximum of {label} is {maximum / mean:.0f} times the mean."
