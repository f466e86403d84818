"""Finds the columns that a pipeline reads without naming them, by running it with surrogates in their place.

Such reads include `iloc`, computed column names, `melt`, `dropna()` and `SELECT DISTINCT *`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.graders.comparison import are_tables_equal
from pipeline_doctor.pipelines.model import Pipeline
from pipeline_doctor.sandbox.graph import Node, SourceNode, build_graph, create_source_node
from pipeline_doctor.sandbox.process import ResourceLimits
from pipeline_doctor.sandbox.runner import SandboxRunner
from pipeline_doctor.tasks.custom.lineage.model import Lineage, SourceColumn, get_origins
from pipeline_doctor.tasks.custom.privacy.surrogates import SurrogateGenerator, Treatment
from pipeline_doctor.tasks.custom.source_data import SourceTables
from pipeline_doctor.tasks.custom.table_columns import decode_column

type Treatments = dict[SourceColumn, Treatment]

PROBE_TIME = datetime(2030, 1, 1, tzinfo=UTC)
"""The as-of time of stages that have none, so that the clock cannot make two runs differ."""


def find_minimal_treatments(
    pipeline: Pipeline, lineage: Lineage, tables: SourceTables, columns: Sequence[SourceColumn]
) -> Treatments:
    """Return the least revealing treatment of each of `columns` under which `pipeline` behaves the same on `tables`.

    A column is revealed only on evidence. If two runs on the same data differ, there is none, and all are withheld.
    """
    withheld = dict.fromkeys(columns, Treatment.WITHHELD)
    if not columns:
        return withheld
    sources = {name: create_source_node(table) for name, table in tables.items()}
    with SandboxRunner(ResourceLimits.for_batches([sources])) as runner:
        probe = _DependenceProbe(pipeline, lineage, tables, sources, runner)
        if probe.is_equivalent(withheld) or not probe.is_repeatable():
            return withheld
        treatments = probe.apply_where_equivalent(dict.fromkeys(columns, Treatment.REAL), columns, Treatment.ENCODED)
        return probe.apply_where_equivalent(treatments, columns, Treatment.WITHHELD)


class _DependenceProbe:
    """Compares runs on surrogates with the run on the real `tables`."""

    def __init__(
        self,
        pipeline: Pipeline,
        lineage: Lineage,
        tables: SourceTables,
        sources: Mapping[str, SourceNode],
        runner: SandboxRunner,
    ) -> None:
        self._stages = [replace(stage, as_of=stage.as_of or PROBE_TIME) for stage in pipeline.stages]
        self._lineage = lineage
        self._tables = tables
        self._runner = runner
        self._generator = SurrogateGenerator([tables])
        self._sources = sources
        self._baseline = build_graph(self._stages, sources)
        self._expected_tables = {name: runner.fetch_table(self._baseline[name]) for name in pipeline.outputs}

    def apply_where_equivalent(
        self, treatments: Treatments, columns: Sequence[SourceColumn], treatment: Treatment
    ) -> Treatments:
        """Return `treatments` with `treatment` for as many of `columns` as bisection finds it to be equivalent."""
        candidate = treatments | dict.fromkeys(columns, treatment)
        if self.is_equivalent(candidate):
            return candidate
        if len(columns) == 1:
            return treatments
        middle = len(columns) // 2
        treatments = self.apply_where_equivalent(treatments, columns[:middle], treatment)
        return self.apply_where_equivalent(treatments, columns[middle:], treatment)

    def is_repeatable(self) -> bool:
        return self.is_equivalent({})

    def is_equivalent(self, treatments: Treatments) -> bool:
        """Return whether the same stages fail, and the published tables differ only in copies of the surrogates."""
        tables = {
            name: self._generator.replace_columns(name, table, treatments) for name, table in self._tables.items()
        }
        sources = {name: create_source_node(table) for name, table in tables.items()}
        graph = build_graph(self._stages, sources)
        surrogates = {
            column: decode_column(tables[column.source][column.name])
            for column, treatment in treatments.items()
            if treatment != Treatment.REAL
        }
        is_equivalent = all(
            self._get_status(graph[stage.id]) == self._get_status(self._baseline[stage.id]) for stage in self._stages
        ) and all(self._has_expected_table(name, graph[name], surrogates) for name in self._expected_tables)
        # Row numbers differ between duplicates of a key whose real values agree, so keeping the first one could matter.
        if is_equivalent and self._depends_on_row_order(sources):
            is_equivalent = self._baseline_depends_on_row_order
        self._runner.retain_nodes(self._baseline.values())
        return is_equivalent

    @cached_property
    def _baseline_depends_on_row_order(self) -> bool:
        return self._depends_on_row_order(self._sources)

    def _depends_on_row_order(self, sources: Mapping[str, SourceNode]) -> bool:
        reversed_sources = {name: node.reorder_rows(np.arange(node.row_count)[::-1]) for name, node in sources.items()}
        graphs = [build_graph(self._stages, nodes) for nodes in (sources, reversed_sources)]
        pairs = ([self._runner.fetch_table(graph[name]) for graph in graphs] for name in self._expected_tables)
        return any(
            left is not None and right is not None and not are_tables_equal(left, right) for left, right in pairs
        )

    def _get_status(self, node: Node) -> tuple[bool, int]:
        result = self._runner.get_result(node)
        return bool(result.error), len(result.violations)

    def _has_expected_table(self, name: str, node: Node, surrogates: Mapping[SourceColumn, pa.ChunkedArray]) -> bool:
        expected = self._expected_tables[name]
        if expected is None or (actual := self._runner.fetch_table(node)) is None:
            return True  # The stage fails in both runs, or its output is too large to give any evidence.
        if len(actual) != len(expected) or set(actual.column_names) != set(expected.column_names):
            return False
        computed_names = [
            column
            for column in actual.column_names
            if get_origins(self._lineage.tables[name], column).isdisjoint(surrogates)
            and not any(_is_copy(actual[column], values) for values in surrogates.values())
        ]
        return not computed_names or are_tables_equal(actual.select(computed_names), expected.select(computed_names))


def _is_copy(column: pa.ChunkedArray, surrogates: pa.ChunkedArray) -> bool:
    """Return whether the values of `column` are `surrogates`, except for at most one fill value.

    The cast undoes a change of storage type, such as a timestamp that a SQL stage returns as text.
    """
    if surrogates.null_count == len(surrogates) or column.null_count == len(column):
        return bool(surrogates.null_count and column.null_count == len(column))
    try:
        values = pc.unique(decode_column(column)).drop_null().cast(surrogates.type)
    except pa.ArrowException:
        return False
    match_count = pc.sum(pc.is_in(values, pc.unique(surrogates))).as_py()
    # A surrogate of a boolean column is always False, which any computed flag also contains.
    tolerance = 0 if pa.types.is_boolean(surrogates.type) else 1
    return bool(match_count and len(values) - match_count <= tolerance)
