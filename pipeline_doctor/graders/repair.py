"""Grades a repair task.

Partial credit is given for faults that are verifiably repaired, not for similarity to the expected tables, which
shortcuts also achieve. A fault is repaired if a table that it affects equals the table of the reference repair, with
the other faults repaired or unrepaired as in the submission.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, combinations, islice, product
from statistics import fmean
from typing import Self

import pyarrow as pa
from cachetools import LRUCache

from pipeline_doctor.fork_safety import ForkSafeLock
from pipeline_doctor.graders.assessment import CORRECT_ASSESSMENT, VISIBLE_BATCH, Assessment
from pipeline_doctor.graders.comparison import are_tables_equal, compare_tables
from pipeline_doctor.pipelines.model import Stage, find_downstream, replace_stage_code
from pipeline_doctor.sandbox.graph import Node, SourceNode, build_graph
from pipeline_doctor.sandbox.output_cache import StageOutputCache
from pipeline_doctor.sandbox.process import ResourceLimits
from pipeline_doctor.sandbox.runner import SandboxRunner

ROW_WEIGHT = 0.5
STAGE_WEIGHT = 0.3
COLUMN_WEIGHT = 0.2
REPAIR_CREDIT = 0.85
GAIN_CREDIT = 0.05
GUARANTEED_CREDIT_SHARE = 0.25
"""The share of a repair's credit that is given regardless of regressions elsewhere in the submission."""
MAX_FAULTS_PER_STAGE = 2
MAX_REPAIR_CONTEXTS = 27
"""The most combinations of later repairs under which one fault is tested."""
CACHED_VARIANT_COUNT = 4

type TableGetter = Callable[[int, str], pa.Table | None]
"""One variant of the pipeline: maps a batch index and a stage id to the output, or to None if the stage fails."""
type StageVariants = Mapping[frozenset[str], str]
"""The code of one stage for each non-empty subset of its faults repaired, keyed by the ids of those faults."""


@dataclass(frozen=True)
class GradedFault:
    id: str
    """Unique within the task."""
    stage_id: str


@dataclass(frozen=True)
class RepairBatch:
    """The sources of one batch and the outputs of the reference repair on them."""

    sources: Mapping[str, SourceNode]
    expected_tables: Mapping[str, pa.Table]
    fingerprints: Mapping[str, str]
    """Faulty stage id to the fingerprint of its output under the reference repair."""


@dataclass(frozen=True, kw_only=True)
class SimilarityScores:
    """The similarity of two variants of the pipeline on the hidden batches. Each score is from 0 to 1."""

    row_score: float
    stage_score: float
    column_score: float

    @property
    def structural_score(self) -> float:
        return STAGE_WEIGHT * self.stage_score + COLUMN_WEIGHT * self.column_score

    @property
    def total_score(self) -> float:
        return ROW_WEIGHT * self.row_score + self.structural_score


class RepairGrader:
    """Grades submissions for one faulty pipeline. Thread-safe.

    `stages` contain every fault. `faults` are in pipeline order, with at most `MAX_FAULTS_PER_STAGE` in a stage.
    `stage_variants` has an entry for each faulty stage. `batches` starts with the visible batch.
    """

    def __init__(
        self,
        *,
        stages: tuple[Stage, ...],
        faults: Sequence[GradedFault],
        stage_variants: Mapping[str, StageVariants],
        outputs: Sequence[str],
        batches: Sequence[RepairBatch],
        limits: ResourceLimits,
    ) -> None:
        self._fault_ids_by_stage = _group_fault_ids(stages, faults, stage_variants)
        self._stages = stages
        self._faults = faults
        self.stage_variants = stage_variants
        self._outputs = outputs
        self._limits = limits
        self._hidden_batches = range(VISIBLE_BATCH + 1, len(batches))
        self._variant_tables: LRUCache[str, pa.Table | None] = LRUCache(
            CACHED_VARIANT_COUNT * len(stages) * len(batches)
        )
        self._lock = ForkSafeLock()
        self._initial_similarity: SimilarityScores | None = None
        self.batches = batches
        self.output_cache = StageOutputCache(node for graph in self._build_graphs(stages) for node in graph.values())

    @classmethod
    def from_repairs(
        cls,
        *,
        stages: tuple[Stage, ...],
        repairs: Mapping[str, str],
        outputs: Sequence[str],
        batches: Sequence[RepairBatch],
        limits: ResourceLimits,
    ) -> Self:
        """Create a grader for one fault in each faulty stage. `repairs` maps a stage id to its repaired code."""
        return cls(
            stages=stages,
            faults=[GradedFault(id=stage_id, stage_id=stage_id) for stage_id in repairs],
            stage_variants={stage_id: {frozenset([stage_id]): code} for stage_id, code in repairs.items()},
            outputs=outputs,
            batches=batches,
            limits=limits,
        )

    def assess(self, stages: tuple[Stage, ...], runner: SandboxRunner) -> Assessment:
        changed_code = {new.id: new.code for new, old in zip(stages, self._stages, strict=True) if new.code != old.code}
        graphs = self._build_graphs(stages)
        runner.retain_nodes(node for graph in graphs for node in graph.values())
        affected_ids = find_downstream(stages, changed_code)
        # Unaffected inputs run before any submitted code does, so that the output cache accepts them.
        for name in (name for stage in stages if stage.id in affected_ids for name in stage.inputs):
            if name not in affected_ids:
                for graph in graphs:
                    runner.get_result(graph[name])
        with SandboxRunner(self._limits, self.output_cache) as trusted_runner:
            get_initial = self._create_variant((), trusted_runner)

            @cache
            def get_submitted(batch_index: int, name: str) -> pa.Table | None:
                if name in affected_ids:
                    return runner.fetch_table(graphs[batch_index][name])
                return get_initial(batch_index, name)

            def is_correct(batch_index: int) -> bool:
                verified_names = self._find_identical_tables(batch_index, changed_code, graphs[batch_index], runner)
                return all(
                    _is_equal(get_submitted(batch_index, name), self._get_expected(batch_index, name))
                    for name in self._outputs
                    if name not in verified_names
                )

            if all(map(is_correct, [*self._hidden_batches, VISIBLE_BATCH])):
                return CORRECT_ASSESSMENT
            return self._assess_partial_repair(get_submitted, changed_code, trusted_runner)

    def _assess_partial_repair(
        self, get_submitted: TableGetter, changed_code: Mapping[str, str], trusted_runner: SandboxRunner
    ) -> Assessment:
        similarity = self._compute_similarity(get_submitted, self._get_expected)
        if self._initial_similarity is None:
            get_initial = self._create_variant((), trusted_runner)
            self._initial_similarity = self._compute_similarity(get_initial, self._get_expected)
        initial_score = self._initial_similarity.total_score
        gain = max(similarity.total_score - initial_score, 0) / (1 - initial_score) if initial_score < 1 else 0.0

        repaired_ids = self._find_repaired_faults(get_submitted, changed_code, trusted_runner)
        retention = similarity
        if 0 < len(repaired_ids) < len(self._faults):
            partial = self._compute_similarity(get_submitted, self._create_variant(repaired_ids, trusted_runner))
            retention = max(similarity, partial, key=lambda scores: scores.total_score)

        repair_credit = REPAIR_CREDIT * len(repaired_ids) / max(len(self._faults), 1)
        variable_credit = repair_credit * (1 - GUARANTEED_CREDIT_SHARE)
        row_credit = variable_credit * ROW_WEIGHT * retention.row_score
        return Assessment(
            is_correct=False,
            stage_score=similarity.stage_score,
            row_score=similarity.row_score,
            column_score=similarity.column_score,
            credit=repair_credit - variable_credit + row_credit + GAIN_CREDIT * gain,
            structural_credit=variable_credit * retention.structural_score,
            repaired_stage_ids=frozenset(
                stage_id for stage_id, fault_ids in self._fault_ids_by_stage.items() if fault_ids <= repaired_ids
            ),
        )

    def _build_graphs(self, stages: Iterable[Stage]) -> list[dict[str, Node]]:
        return [
            build_graph(stages, batch.sources, check_contracts=index == VISIBLE_BATCH)
            for index, batch in enumerate(self.batches)
        ]

    def _get_expected(self, batch_index: int, name: str) -> pa.Table:
        return self.batches[batch_index].expected_tables[name]

    def _find_identical_tables(
        self, batch_index: int, changed_ids: Collection[str], graph: Mapping[str, Node], runner: SandboxRunner
    ) -> set[str]:
        """Return the names of the tables that are known to be identical to those of the reference repair.

        A changed stage must run and match its fingerprint. A healthy, unchanged stage with identical inputs is not run.
        """
        fingerprints = self.batches[batch_index].fingerprints
        names = set(self.batches[batch_index].sources)
        for stage in self._stages:
            if stage.id in changed_ids:
                expected = fingerprints.get(stage.id)
                is_identical = expected is not None and runner.compute_fingerprint(graph[stage.id]) == expected
            else:
                is_identical = stage.id not in self._fault_ids_by_stage and names.issuperset(stage.inputs)
            if is_identical:
                names.add(stage.id)
        return names

    def _create_variant(self, repaired_ids: Collection[str], trusted_runner: SandboxRunner) -> TableGetter:
        """Return the pipeline with only the faults in `repaired_ids` repaired. It contains reference code."""
        faulty_stage_ids = [fault.stage_id for fault in self._faults if fault.id not in repaired_ids]
        affected_ids = find_downstream(self._stages, faulty_stage_ids)
        repaired_code = {
            stage_id: self.stage_variants[stage_id][subset]
            for stage_id, fault_ids in self._fault_ids_by_stage.items()
            if (subset := fault_ids.intersection(repaired_ids))
        }
        get_graphs = cache(lambda: self._build_graphs(replace_stage_code(self._stages, repaired_code)))

        def get_table(batch_index: int, name: str) -> pa.Table | None:
            if name not in affected_ids:
                return self._get_expected(batch_index, name)
            node = get_graphs()[batch_index][name]
            with self._lock:
                if node.key not in self._variant_tables:
                    self._variant_tables[node.key] = trusted_runner.fetch_table(node)
                return self._variant_tables[node.key]

        return get_table

    def _find_repaired_faults(
        self, get_submitted: TableGetter, changed_code: Mapping[str, str], trusted_runner: SandboxRunner
    ) -> frozenset[str]:
        """Return the ids of the repaired faults.

        A repair may differ from the reference, or be in a later stage, so any downstream table can be evidence of it.
        """
        get_initial = self._create_variant((), trusted_runner)
        # A missing or unchanged table is no evidence, and excluding it needs no run of reference code.
        changed_table_names = {
            name
            for name, batch_index in product(find_downstream(self._stages, changed_code), self._hidden_batches)
            if (table := get_submitted(batch_index, name)) is not None
            and not _is_equal(table, get_initial(batch_index, name))
        }
        changed_healthy_ids = changed_code.keys() - self._fault_ids_by_stage.keys()
        repaired_ids = self._match_shared_stage_variants(changed_code)
        for index, fault in enumerate(self._faults):
            if fault.id in repaired_ids:
                continue
            downstream_ids = find_downstream(self._stages, [fault.stage_id])
            may_be_repaired = fault.stage_id in changed_code or not changed_healthy_ids.isdisjoint(downstream_ids)
            candidate_names = changed_table_names & (downstream_ids if may_be_repaired else {fault.stage_id})
            evidence_names = [stage.id for stage in self._stages if stage.id in candidate_names]
            attempted_faults = [
                later
                for later in self._faults[index + 1 :]
                if later.stage_id in changed_code and later.stage_id in downstream_ids
            ]
            for context_ids in _generate_repair_contexts(fault, attempted_faults):
                get_before = self._create_variant(repaired_ids | context_ids, trusted_runner)
                get_after = self._create_variant(repaired_ids | context_ids | {fault.id}, trusted_runner)
                if any(self._shows_repair(name, get_submitted, get_before, get_after) for name in evidence_names):
                    repaired_ids |= {fault.id}
                    break
        return repaired_ids

    def _match_shared_stage_variants(self, changed_code: Mapping[str, str]) -> frozenset[str]:
        """Return the ids of the faults that share a stage and whose repair equals a variant's code.

        If one fault makes its stage raise, no table is evidence that the other is repaired.
        """
        return frozenset(
            fault_id
            for stage_id, code in changed_code.items()
            if len(self._fault_ids_by_stage.get(stage_id, ())) > 1
            for fault_ids, variant_code in self.stage_variants[stage_id].items()
            if code.strip() == variant_code.strip()
            for fault_id in fault_ids
        )

    def _shows_repair(
        self, name: str, get_submitted: TableGetter, get_before: TableGetter, get_after: TableGetter
    ) -> bool:
        """Return whether the submitted table `name` matches the variant after a repair and not the one before it."""

        def matches_after(
            get_table: TableGetter, predicate: Callable[[pa.Table | None, pa.Table | None], bool]
        ) -> bool:
            return all(predicate(get_table(index, name), get_after(index, name)) for index in self._hidden_batches)

        def is_emptied(batch_index: int) -> bool:
            table = get_after(batch_index, name)
            return table is not None and not table.num_rows and self._get_expected(batch_index, name).num_rows > 0

        # If another fault removes every row, an empty submitted table is no evidence.
        if not matches_after(get_submitted, _contains_columns) or all(map(is_emptied, self._hidden_batches)):
            return False
        if not matches_after(get_before, _contains_columns):
            return True
        return matches_after(get_submitted, _is_equal) and not matches_after(get_before, _is_equal)

    def _compute_similarity(self, get_actual: TableGetter, get_expected: TableGetter) -> SimilarityScores:
        """Compare two variants. A stage that fails in the expected variant scores 1."""
        row_scores: list[float] = []
        column_scores: list[float] = []
        stage_scores: list[float] = []
        for batch_index, stage in product(self._hidden_batches, self._stages):
            actual = get_actual(batch_index, stage.id)
            expected = get_expected(batch_index, stage.id)
            if stage.id in self._outputs and actual is not None and expected is not None:
                comparison = compare_tables(actual, expected)
                row_scores.append(comparison.row_score)
                column_scores.append(comparison.column_score)
                stage_scores.append(comparison.is_equal)
                continue
            stage_scores.append(expected is None or _is_equal(actual, expected))
            if stage.id in self._outputs:
                row_scores.append(expected is None)
                column_scores.append(expected is None)
        return SimilarityScores(
            row_score=fmean(row_scores), stage_score=fmean(stage_scores), column_score=fmean(column_scores)
        )


def _group_fault_ids(
    stages: Sequence[Stage], faults: Sequence[GradedFault], stage_variants: Mapping[str, StageVariants]
) -> dict[str, frozenset[str]]:
    """Return stage id to fault ids. Raise `ValueError` if the arguments are inconsistent."""
    if len({fault.id for fault in faults}) < len(faults):
        raise ValueError(f"faults must have unique ids, got {[fault.id for fault in faults]}")
    fault_ids_by_stage = _group_by_stage(faults)
    for stage_id, fault_ids in fault_ids_by_stage.items():
        if all(stage.id != stage_id for stage in stages):
            raise ValueError(f"faults {fault_ids} have stage_id={stage_id!r}, which is not in stages")
        if len(fault_ids) > MAX_FAULTS_PER_STAGE:
            raise ValueError(f"stage {stage_id!r} has faults {fault_ids}; the maximum is {MAX_FAULTS_PER_STAGE}")
        for subset in _list_non_empty_subsets(fault_ids):
            if subset not in stage_variants.get(stage_id, {}):
                raise ValueError(f"stage_variants[{stage_id!r}] has no code for the repaired faults {sorted(subset)}")
    return {stage_id: frozenset(fault_ids) for stage_id, fault_ids in fault_ids_by_stage.items()}


def _group_by_stage(faults: Iterable[GradedFault]) -> dict[str, list[str]]:
    fault_ids_by_stage: dict[str, list[str]] = {}
    for fault in faults:
        fault_ids_by_stage.setdefault(fault.stage_id, []).append(fault.id)
    return fault_ids_by_stage


def _list_non_empty_subsets(fault_ids: Sequence[str]) -> list[frozenset[str]]:
    """Return the subsets in descending order of size."""
    return [frozenset(subset) for size in range(len(fault_ids), 0, -1) for subset in combinations(fault_ids, size)]


def _generate_repair_contexts(fault: GradedFault, attempted_faults: Sequence[GradedFault]) -> Iterator[frozenset[str]]:
    """Yield the sets of ids from `attempted_faults` that the submission may have repaired together with `fault`.

    The other fault in the same stage is repaired or not. Either no later stage is repaired, or each is at least partly.
    """
    fault_ids_by_stage = _group_by_stage(attempted_faults)
    sibling_choices = [frozenset[str](), *_list_non_empty_subsets(fault_ids_by_stage.pop(fault.stage_id, []))]
    yield from sibling_choices
    if fault_ids_by_stage:
        choices = product(*map(_list_non_empty_subsets, fault_ids_by_stage.values()), sibling_choices)
        yield from (frozenset(chain(*subsets)) for subsets in islice(choices, MAX_REPAIR_CONTEXTS))


def _is_equal(actual: pa.Table | None, expected: pa.Table | None) -> bool:
    return actual is not None and expected is not None and (actual is expected or are_tables_equal(actual, expected))


def _contains_columns(actual: pa.Table | None, expected: pa.Table | None) -> bool:
    """Return whether `actual`, without any extra columns, equals `expected`."""
    if actual is None or expected is None or not set(actual.column_names).issuperset(expected.column_names):
        return False
    return are_tables_equal(actual.select(expected.column_names), expected)
