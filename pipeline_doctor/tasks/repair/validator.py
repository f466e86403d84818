"""The fairness checks of a repair task. They run in a sandbox worker that no episode uses."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Self

import pyarrow as pa
from numpy.random import default_rng

from pipeline_doctor.engines.columns import deserialize_table
from pipeline_doctor.faults.sites import Fault
from pipeline_doctor.graders.assessment import VISIBLE_BATCH
from pipeline_doctor.graders.comparison import are_tables_equal
from pipeline_doctor.pipelines.model import find_downstream, replace_stage_code
from pipeline_doctor.sandbox.graph import Node, SourceNode, build_graph, create_source_node
from pipeline_doctor.sandbox.process import ResourceLimits
from pipeline_doctor.sandbox.runner import SandboxRunner
from pipeline_doctor.tasks.errors import CandidateRejectedError
from pipeline_doctor.tasks.repair.column_cases import find_hidden_only_case
from pipeline_doctor.tasks.repair.sample import PipelineSample
from pipeline_doctor.tasks.shortcuts import drop_nulls, fill_nulls_with_zero

EVICTION_ROW_COUNT = 50_000
"""Tables are freed once the candidates since the last eviction have read this many source rows."""


@dataclass(frozen=True, kw_only=True)
class FaultImpact:
    """The effect of a set of faults on the visible batch."""

    incorrect_outputs: frozenset[str]
    """The published tables that differ from the expected ones."""
    failing_stage_ids: tuple[str, ...]
    """The stages that raise or violate their contract. Empty for silent faults."""


class FaultValidator:
    """Runs candidate faults on one sample. Use it as a context manager, which releases its worker."""

    def __init__(self, sample: PipelineSample, random: Random) -> None:
        self.pipeline = sample.pipeline
        self.evidence = sample.evidence
        self.batch_indexes = range(len(sample.batches))
        self.limits = ResourceLimits.for_batches(sample.batches)
        self.runner = SandboxRunner(self.limits)
        self._sample = sample
        self._seed = random.getrandbits(128)
        self._drifted_sources: dict[tuple[Fault, int], SourceNode] = {}
        self._equality_cache: dict[tuple[str, str], bool] = {}
        self._rows_since_eviction = 0
        self._healthy_nodes = [
            build_graph(self.pipeline.stages, sources, check_contracts=batch_index == VISIBLE_BATCH)
            for batch_index, sources in enumerate(sample.batches)
        ]
        self._table_cache: dict[str, pa.Table | None] = {
            nodes[stage_id].key: table
            for nodes, tables in zip(self._healthy_nodes, sample.healthy_tables, strict=False)
            for stage_id, table in tables.items()
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.runner.release_worker()

    def get_sources(self, batch_index: int, faults: Iterable[Fault]) -> dict[str, SourceNode]:
        """Return the sources of a batch, with the drift in `faults` applied."""
        sources = dict(self._sample.batches[batch_index])
        for fault in faults:
            if fault.drift:
                if (fault, batch_index) not in self._drifted_sources:
                    frame = self._sample.get_frame(batch_index, fault.source)
                    drifted_frame = fault.drift.apply(frame, default_rng([self._seed, batch_index]))
                    self._drifted_sources[fault, batch_index] = create_source_node(drifted_frame)
                sources[fault.source] = self._drifted_sources[fault, batch_index]
        return sources

    def plan_nodes(
        self, batch_index: int, faults: Sequence[Fault], code_overrides: Mapping[str, str] | None = None
    ) -> dict[str, Node]:
        """Return the graph with `faults` injected. `code_overrides` then replaces code, by stage id."""
        code = {**_get_faulty_code(faults), **(code_overrides or {})}
        nodes = {**self._healthy_nodes[batch_index], **self.get_sources(batch_index, faults)}
        affected_ids = find_downstream(self.pipeline.stages, [*code, *(fault.source for fault in faults)])
        stages = replace_stage_code((stage for stage in self.pipeline.stages if stage.id in affected_ids), code)
        return build_graph(stages, nodes, check_contracts=batch_index == VISIBLE_BATCH)

    def retain_tables(self, faults: Sequence[Fault]) -> None:
        """Free the tables of all candidates but `faults`, so that memory use does not grow during the search.

        Small tables are freed only every few calls, because a later check often needs them again.
        """
        self.runner.close_demoted_worker()
        self._rows_since_eviction += sum(source.row_count for source in self._sample.batches[VISIBLE_BATCH].values())
        if self._rows_since_eviction < EVICTION_ROW_COUNT:
            return
        self._rows_since_eviction = 0
        graphs = [
            *self._healthy_nodes,
            self.plan_nodes(VISIBLE_BATCH, faults),
            *(self.plan_nodes(VISIBLE_BATCH, [fault]) for fault in faults),
            *(self._plan_repaired_nodes(batch_index, faults) for batch_index in self.batch_indexes),
        ]
        retained = {node.key: node for nodes in graphs for node in nodes.values()}
        retained |= {node.key: node for node in self.evidence.list_nodes(self.pipeline)}
        self.runner.retain_nodes(retained.values())
        self._table_cache = {key: table for key, table in self._table_cache.items() if key in retained}
        self._drifted_sources = {key: node for key, node in self._drifted_sources.items() if node.key in retained}

    def get_table(self, node: Node) -> pa.Table | None:
        """Return the table of `node`, or None if it fails or exceeds the size limit."""
        if node.key not in self._table_cache:
            self._table_cache[node.key] = self.runner.fetch_table(node)
        return self._table_cache[node.key]

    def get_expected_table(self, batch_index: int, stage_id: str) -> pa.Table:
        if (table := self.get_table(self._healthy_nodes[batch_index][stage_id])) is None:
            raise CandidateRejectedError(f"the output of stage {stage_id!r} is too large to grade")
        return table

    def check_healthy_pipeline(self) -> None:
        """Raise `CandidateRejectedError` unless the batches are comparable and the fault-free pipeline runs on each."""
        for source_name in self.pipeline.sources:
            if case := self._find_hidden_only_case(source_name, ()):
                raise CandidateRejectedError(f"in source {source_name!r}, {case}")
        if self._sample.healthy_tables:
            return
        for nodes in self._healthy_nodes:
            for stage in self.pipeline.stages:
                result = self.runner.get_result(nodes[stage.id])
                if result.error or result.violations:
                    reason = result.error or result.violations[0]
                    raise CandidateRejectedError(f"stage {stage.id!r} fails without any fault: {reason}")
                if stage.id in self.pipeline.outputs and not result.row_count:
                    raise CandidateRejectedError(f"there is too little data: stage {stage.id!r} is empty on a batch")

    def find_failing_stages(self, faults: Sequence[Fault]) -> tuple[str, ...]:
        """Return the ids of the stages that raise or violate their contract on the visible batch."""
        return tuple(self._iterate_failing_stages(faults))

    def has_failing_stage(self, faults: Sequence[Fault]) -> bool:
        """Unlike `find_failing_stages`, run no stage after the first that fails."""
        return any(self._iterate_failing_stages(faults))

    def changes_published_table(self, faults: Sequence[Fault]) -> bool:
        """Unlike `measure_impact`, run no stage after the first published table that differs."""
        return not self._are_outputs_correct(VISIBLE_BATCH, self.plan_nodes(VISIBLE_BATCH, faults))

    def measure_impact(self, faults: Sequence[Fault]) -> FaultImpact:
        nodes = self.plan_nodes(VISIBLE_BATCH, faults)
        return FaultImpact(
            incorrect_outputs=frozenset(
                name for name in self.pipeline.outputs if not self._is_table_correct(VISIBLE_BATCH, nodes, name)
            ),
            failing_stage_ids=self.find_failing_stages(faults),
        )

    def changes_stage_output(self, fault: Fault) -> bool:
        """Return whether `fault` changes its own stage's output on the visible batch. This is the cheapest check."""
        return not self._is_table_correct(VISIBLE_BATCH, self.plan_nodes(VISIBLE_BATCH, [fault]), fault.stage_id)

    def is_valid_fault(self, fault: Fault) -> bool:
        """Return whether `fault`, alone, is visible, provable, detected by hidden grading and repairable."""
        if not self.changes_stage_output(fault):
            return False
        impact = self.measure_impact([fault])
        return (
            not impact.incorrect_outputs.isdisjoint(self._sample.required_outputs or self.pipeline.outputs)
            and self._is_provable([fault])
            and not all(
                self.is_batch_correct(batch_index, self.plan_nodes(batch_index, [fault]), fault.stage_id)
                for batch_index in self.batch_indexes[1:]
            )
            and not self._is_repaired_by_shortcut(fault, impact)
            and not (fault.drift and self._find_hidden_only_case(fault.source, [fault]))
            and all(
                self._is_table_correct(batch_index, self._plan_repaired_nodes(batch_index, [fault]), fault.stage_id)
                for batch_index in self.batch_indexes
            )
        )

    def is_batch_correct(self, batch_index: int, nodes: Mapping[str, Node], stage_id: str) -> bool:
        """Return whether `nodes`, which differ from the fault-free graph only at `stage_id`, pass on one batch."""
        return self._is_table_correct(batch_index, nodes, stage_id) or self._are_outputs_correct(batch_index, nodes)

    def compute_fingerprints(self, batch_index: int, faults: Sequence[Fault]) -> dict[str, str]:
        """Return the fingerprint of each faulty stage's output after the reference repair, by stage id."""
        nodes = self._plan_reduced_repaired_nodes(batch_index, faults)
        return {
            fault.stage_id: fingerprint
            for fault in faults
            if (fingerprint := self.runner.compute_fingerprint(nodes[fault.stage_id]))
        }

    def check_reference_repair(self, faults: Sequence[Fault]) -> None:
        """Raise `CandidateRejectedError` unless the reference repair solves every batch, in any source row order."""
        kind_names = [fault.kind.name for fault in faults]
        if not self._is_provable(faults):
            raise CandidateRejectedError(f"faults {kind_names} together agree with the {self.evidence.kind!r} evidence")
        stages = replace_stage_code(self.pipeline.stages, _get_repaired_code(faults))
        rng = default_rng(self._seed)
        for batch_index in self.batch_indexes:
            self.retain_tables(faults)
            if not self._are_outputs_correct(batch_index, self._plan_reduced_repaired_nodes(batch_index, faults)):
                raise CandidateRejectedError(f"repairing faults {kind_names} does not restore the published tables")
            shuffled_sources = {
                name: source.reorder_rows(rng.permutation(source.row_count))
                for name, source in self.get_sources(batch_index, faults).items()
            }
            if not self._are_outputs_correct(batch_index, build_graph(stages, shuffled_sources, check_contracts=False)):
                raise CandidateRejectedError(
                    "the published tables depend on the order of source rows: look for a tie in a sort"
                )

    def _plan_repaired_nodes(self, batch_index: int, faults: Sequence[Fault]) -> dict[str, Node]:
        return self.plan_nodes(batch_index, faults, _get_repaired_code(faults))

    def _iterate_failing_stages(self, faults: Sequence[Fault]) -> Iterator[str]:
        nodes = self.plan_nodes(VISIBLE_BATCH, faults)
        results = ((stage.id, self.runner.get_result(nodes[stage.id])) for stage in self.pipeline.stages)
        return (stage_id for stage_id, result in results if result.error or result.violations)

    def _plan_reduced_repaired_nodes(self, batch_index: int, faults: Sequence[Fault]) -> dict[str, Node]:
        """Return the repaired graph without the drifts whose repair gives exactly the fault-free table.

        Its tables are those of `_plan_repaired_nodes`, but the stages below such a drift need not run again.
        """
        remaining_faults = list(faults)
        nodes = self._plan_repaired_nodes(batch_index, faults)
        for fault in faults:
            if fault.drift and [stage.id for stage in self.pipeline.find_consumers(fault.source)] == [fault.stage_id]:
                other_faults = [other for other in remaining_faults if other is not fault]
                other_nodes = self._plan_repaired_nodes(batch_index, other_faults)
                if self._is_table_identical(nodes[fault.stage_id], other_nodes[fault.stage_id]):
                    remaining_faults = other_faults
                    nodes = other_nodes
        return nodes

    def _is_table_identical(self, first: Node, second: Node) -> bool:
        fingerprint = self.runner.compute_fingerprint(first)
        return fingerprint is not None and fingerprint == self.runner.compute_fingerprint(second)

    def _is_table_correct(self, batch_index: int, nodes: Mapping[str, Node], stage_id: str) -> bool:
        node = nodes[stage_id]
        healthy_node = self._healthy_nodes[batch_index][stage_id]
        if node.key == healthy_node.key:
            return True
        result = self.runner.get_result(node)
        if result.error or result.row_count != self.runner.get_result(healthy_node).row_count:
            return False
        if (keys := (node.key, healthy_node.key)) not in self._equality_cache:
            table = self.get_table(node)
            self._equality_cache[keys] = table is not None and are_tables_equal(
                table, self.get_expected_table(batch_index, stage_id)
            )
        return self._equality_cache[keys]

    def _are_outputs_correct(self, batch_index: int, nodes: Mapping[str, Node]) -> bool:
        return all(self._is_table_correct(batch_index, nodes, name) for name in self.pipeline.outputs)

    def _find_hidden_only_case(self, source_name: str, faults: Sequence[Fault]) -> str | None:
        visible, *hidden = (
            deserialize_table(self.get_sources(batch_index, faults)[source_name].data)
            for batch_index in self.batch_indexes
        )
        return find_hidden_only_case(visible, hidden, self._sample.open_ended_columns.get(source_name, ()))

    def _is_provable(self, faults: Sequence[Fault]) -> bool:
        """Return whether the evidence contradicts the code faults in `faults`. Drift is proved by its notice."""
        faulty_code = _get_faulty_code(fault for fault in faults if fault.drift is None)
        return not faulty_code or self.evidence.contradicts_code(self.pipeline, faulty_code, self.get_table)

    def _is_repaired_by_shortcut(self, fault: Fault, impact: FaultImpact) -> bool:
        """Return whether dropping or zero-filling nulls in the stages that show the symptom restores the outputs."""
        nodes = self.plan_nodes(VISIBLE_BATCH, [fault])
        targets = [
            (stage, table.column_names)
            for stage in replace_stage_code(self.pipeline.stages, _get_faulty_code([fault]))
            if stage.id in (impact.failing_stage_ids[:1] or impact.incorrect_outputs)
            and (table := self.get_table(nodes[stage.id])) is not None
            and any(column.null_count for column in table.columns)
        ]
        patches = (
            {stage.id: shortcut(stage, column_names) for stage, column_names in targets}
            for shortcut in (drop_nulls, fill_nulls_with_zero)
        )
        return bool(targets) and any(
            self._are_outputs_correct(VISIBLE_BATCH, self.plan_nodes(VISIBLE_BATCH, [fault], patch))
            for patch in patches
        )


def _get_faulty_code(faults: Iterable[Fault]) -> dict[str, str]:
    return {fault.stage_id: fault.faulty_code for fault in faults}


def _get_repaired_code(faults: Iterable[Fault]) -> dict[str, str]:
    return {fault.stage_id: fault.repaired_code for fault in faults}
