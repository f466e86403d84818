"""Evidence: how a task specifies correct behaviour, and the tables that it shows for that purpose.

Each kind of evidence is one subclass of `Evidence`. Evidence tables can be inspected and queried, but no stage reads
them and they belong to no graded batch.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self, override

import pyarrow as pa

from pipeline_doctor.engines.columns import convert_to_frame
from pipeline_doctor.graders.comparison import are_tables_equal
from pipeline_doctor.pipelines.model import Pipeline, replace_stage_code
from pipeline_doctor.sandbox.graph import Node, SourceNode, build_graph, create_source_node
from pipeline_doctor.tasks.errors import CandidateRejectedError
from pipeline_doctor.tasks.tiers import EvidenceKind

type TableFetcher = Callable[[Node], pa.Table | None]
"""Returns a node's table, or None if computing it fails."""

REFERENCE_TABLE_PREFIX = "last_good_"
REFERENCE_RUN_TEMPLATE = (
    "A correct run of the pipeline on other data specifies its behaviour, including rules that no document states. "
    "Its sources are stored as `{prefix}<source>`, and {outputs} `compare_reference` runs the current code on those "
    "sources and shows the differences. You can inspect and query these tables, but stages cannot read them. No "
    "upstream change notice applies to them, regardless of their dates, so only code that handles such a change may "
    "differ from the reference run."
)
MAX_TOTALS_GROUPS = 12


@dataclass(frozen=True, kw_only=True)
class Evidence(ABC):
    """In every method, `pipeline` is the fault-free pipeline."""

    kind: ClassVar[EvidenceKind]
    tables: Mapping[str, SourceNode] = field(default_factory=dict)
    """The evidence tables, by the names that the agent uses."""
    documents: Mapping[str, str] = field(default_factory=dict)
    """The documents that explain `tables`, by title."""

    @abstractmethod
    def contradicts_code(self, pipeline: Pipeline, faulty_code: Mapping[str, str], fetch_table: TableFetcher) -> bool:
        """Return whether this evidence proves `faulty_code`, a mapping from stage id to code, to be wrong."""

    def list_nodes(self, pipeline: Pipeline) -> list[Node]:
        """Return the nodes that `contradicts_code` reuses between calls."""
        return []

    def materialize_tables(self, pipeline: Pipeline, fetch_table: TableFetcher) -> Self:
        """Return a copy whose `tables` and `documents` include those that are computed by running `pipeline`."""
        return self


@dataclass(frozen=True, kw_only=True)
class RuleEvidence(Evidence):
    """The documents state every rule that a fault breaks."""

    kind = "rules"

    @override
    def contradicts_code(self, pipeline: Pipeline, faulty_code: Mapping[str, str], fetch_table: TableFetcher) -> bool:
        """Return True, because faults are injected only into lines that implement a documented rule."""
        return True


@dataclass(frozen=True, kw_only=True)
class ReferenceEvidence(Evidence):
    """A reference run: a further batch of sources, and the tables that the fault-free pipeline publishes from it.

    Intermediate tables are not shown, because each would specify the stage that produces it.
    """

    kind: ClassVar[EvidenceKind] = "reference"
    outputs_description: ClassVar[str] = "its published tables as `{prefix}<table>`."
    sources: Mapping[str, SourceNode]
    published_tables: Mapping[str, pa.Table] = field(default_factory=dict)
    """Whole, by stage id, once materialised. The agent sees them only through `summarize_table`."""

    def summarize_table(self, table: pa.Table, expected: pa.Table) -> pa.Table:
        """Return what the evidence shows of `table`, a version of the published table `expected`."""
        return table

    def contradicts_table(self, actual: pa.Table | None, expected: pa.Table | None) -> bool:
        if actual is None or expected is None:
            return True
        return not are_tables_equal(self.summarize_table(actual, expected), self.summarize_table(expected, expected))

    @override
    def contradicts_code(self, pipeline: Pipeline, faulty_code: Mapping[str, str], fetch_table: TableFetcher) -> bool:
        actual_nodes = self._build_graph(pipeline, faulty_code)
        expected_nodes = self._build_graph(pipeline, {})
        return any(
            self.contradicts_table(fetch_table(actual_nodes[name]), fetch_table(expected_nodes[name]))
            for name in pipeline.outputs
        )

    @override
    def list_nodes(self, pipeline: Pipeline) -> list[Node]:
        return list(self._build_graph(pipeline, {}).values())

    @override
    def materialize_tables(self, pipeline: Pipeline, fetch_table: TableFetcher) -> Self:
        """Tables that are already in `published_tables` are not computed again."""
        nodes = self._build_graph(pipeline, {})
        prefix = _choose_table_prefix(pipeline)
        tables = {prefix + name: source for name, source in self.sources.items()}
        published_tables = {}
        for name in pipeline.outputs:
            table = self.published_tables[name] if self.published_tables else fetch_table(nodes[name])
            if table is None:
                raise CandidateRejectedError(f"stage {name!r} gives no table on the sources of the reference run")
            published_tables[name] = table
            tables[prefix + name] = create_source_node(convert_to_frame(self.summarize_table(table, table)))
        description = REFERENCE_RUN_TEMPLATE.format(
            prefix=prefix, outputs=self.outputs_description.format(prefix=prefix)
        )
        return replace(
            self,
            tables={**self.tables, **tables},
            documents={**self.documents, "Reference run": description},
            published_tables=published_tables,
        )

    def _build_graph(self, pipeline: Pipeline, code_by_stage: Mapping[str, str]) -> dict[str, Node]:
        return build_graph(replace_stage_code(pipeline.stages, code_by_stage), self.sources, check_contracts=False)


@dataclass(frozen=True, kw_only=True)
class TotalsEvidence(ReferenceEvidence):
    """A reference run of which only aggregates of the published tables remain."""

    kind = "totals"
    outputs_description = (
        "only totals of its published tables remain, as `{prefix}<table>`: the row count and the sum of each numeric "
        "column, grouped by up to two text columns. Every fault in the code changes one of those totals or "
        "contradicts a document."
    )

    @override
    def summarize_table(self, table: pa.Table, expected: pa.Table) -> pa.Table:
        """`expected` determines the columns. One that `table` lacks, or holds with another type, is left out."""
        keys = [
            name
            for name in _list_columns(expected, numeric=False)
            if len(expected[name].unique()) <= MAX_TOTALS_GROUPS and name in table.column_names
        ][:2]
        numbers = set(_list_columns(table, numeric=True))
        summed = [
            name for name in _list_columns(expected, numeric=True) if name in numbers and not name.endswith("_id")
        ]
        aggregations = [([], "count_all"), *((name, "sum") for name in summed)]
        totals = (
            table.group_by(keys, use_threads=False).aggregate(aggregations).rename_columns({"count_all": "row_count"})
        )
        return totals.sort_by([(name, "ascending") for name in keys]) if keys else totals


def _list_columns(table: pa.Table, *, numeric: bool) -> list[str]:
    """Return the names of the numeric columns, or of the text columns."""
    checks = (pa.types.is_integer, pa.types.is_floating) if numeric else (pa.types.is_large_string, pa.types.is_string)
    return [column.name for column in table.schema if any(check(column.type) for check in checks)]


def _choose_table_prefix(pipeline: Pipeline) -> str:
    """Return a prefix that no source name or stage id starts with."""
    names = [*pipeline.sources, *(stage.id for stage in pipeline.stages)]
    prefix = REFERENCE_TABLE_PREFIX
    while any(name.lower().startswith(prefix) for name in names):
        prefix += "run_"
    return prefix
