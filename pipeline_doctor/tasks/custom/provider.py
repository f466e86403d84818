"""The `PipelineProvider` for a custom pipeline, which samples batches by slicing the user's data."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from random import Random

from numpy.random import default_rng

from pipeline_doctor.engines.registry import PANDAS
from pipeline_doctor.faults.registry import get_fault_kinds
from pipeline_doctor.faults.sites import FaultSites
from pipeline_doctor.graders.comparison import are_tables_equal
from pipeline_doctor.pipelines.model import Pipeline
from pipeline_doctor.pipelines.parameters import sample_parameters, substitute_parameters
from pipeline_doctor.sandbox.graph import SourceNode, create_source_node
from pipeline_doctor.tasks.custom.contract_inference import infer_contract
from pipeline_doctor.tasks.custom.health_check import NonDeterministicStageError, StageOutputs, run_health_check
from pipeline_doctor.tasks.custom.privacy.policy import ProtectedSources
from pipeline_doctor.tasks.custom.slicing import DataSlicer
from pipeline_doctor.tasks.custom.source_data import SourceTables
from pipeline_doctor.tasks.errors import CandidateRejectedError
from pipeline_doctor.tasks.evidence.model import ReferenceEvidence, RuleEvidence
from pipeline_doctor.tasks.repair.sample import PipelineSample
from pipeline_doctor.tasks.repair.slots import FaultSlot, list_slot_layouts, relax_layout
from pipeline_doctor.tasks.seeding import create_random
from pipeline_doctor.tasks.task import HIDDEN_BATCH_COUNT
from pipeline_doctor.tasks.tiers import TierConfig

GRADED_BATCH_COUNT = 1 + HIDDEN_BATCH_COUNT
PROBE_COUNT = 6
STRICT_ATTEMPT_COUNT = 4


class CustomPipelineProvider:
    """Samples `pipeline` on slices of `batches`. Providers with the same `fingerprint` are equal."""

    max_attempts = 16

    def __init__(self, pipeline: Pipeline, fingerprint: str, batches: Sequence[SourceTables]) -> None:
        self.pipeline = pipeline
        self.fingerprint = fingerprint
        self.has_reference_batch = all(stage.rule_by_line is None for stage in pipeline.stages)
        self.sources = ProtectedSources(pipeline, batches)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CustomPipelineProvider) and other.fingerprint == self.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    @cached_property
    def slicer(self) -> DataSlicer:
        """Slices the protected data. No real value of a withheld or masked column is reachable from a sample."""
        slice_count = GRADED_BATCH_COUNT + 1 if self.has_reference_batch else GRADED_BATCH_COUNT
        return DataSlicer(self.pipeline, self.sources.indexes, slice_count)

    @cached_property
    def rejection_reason(self) -> str:
        """Why the pipeline has no tasks at all. Empty if one of `PROBE_COUNT` samples passes the health check."""
        if shortage := self.slicer.describe_shortage():
            return f"there is too little data: {shortage}"
        reasons = []
        for probe_index in range(PROBE_COUNT):
            try:
                self.sample_pipeline(create_random("probe", probe_index), check_determinism=True)
            except NonDeterministicStageError as error:
                return str(error)
            except CandidateRejectedError as error:
                reasons.append(str(error))
            else:
                return ""
        return max(reasons, key=reasons.count)

    @cached_property
    def _drift_stage_ids(self) -> set[str]:
        """The stages in which drift can be repaired: each is a pandas stage and the only consumer of a source."""
        consumers = (self.pipeline.find_consumers(name) for name in self.pipeline.sources)
        return {stages[0].id for stages in consumers if [stage.engine for stage in stages] == [PANDAS]}

    @cached_property
    def _unmatched_stage_ids(self) -> list[str]:
        """The stages that no fault kind matches, regardless of the data."""
        random = create_random("probe")
        pipeline = substitute_parameters(self.pipeline, sample_parameters(self.pipeline, random))
        kinds = [kind for kind in get_fault_kinds().values() if kind.target != "drift"]
        return [
            stage.id
            for stage in pipeline.stages
            if stage.id not in self._drift_stage_ids
            and not any(FaultSites(replace(pipeline, stages=(stage,)), {}).find_faults(kind, random) for kind in kinds)
        ]

    def get_unsupported_reason(self, tier: TierConfig) -> str:
        """Return why no sample can give a task of `tier`, or an empty string if one may."""
        fault_count = min(map(len, list_slot_layouts(tier)))
        stage_count = len(self.pipeline.stages)
        if self.rejection_reason or fault_count <= stage_count - len(self._unmatched_stage_ids):
            return self.rejection_reason
        requirement = f"its {fault_count} faults need a stage each" if fault_count > 1 else "its fault needs a stage"
        if fault_count > stage_count:
            return f"{requirement}, and the published tables come from {stage_count}"
        return f"{requirement}, and no kind of fault matches {', '.join(self._unmatched_stage_ids)}"

    def get_slot_layouts(self, tier: TierConfig, attempt: int) -> Sequence[tuple[FaultSlot, ...]]:
        """Return the layouts of `tier`, relaxed if drift is impossible or `STRICT_ATTEMPT_COUNT` attempts have failed.

        A relaxed slot requires no drift and no failure. Odd attempts reverse the slots, because the first fault may
        occupy the only stage that the last one matches.
        """
        layouts = [layout for layout in list_slot_layouts(tier) if len(layout) <= len(self.pipeline.stages)]
        if attempt < STRICT_ATTEMPT_COUNT and self._drift_stage_ids:
            return layouts
        step = -1 if attempt % 2 else 1
        return [relax_layout(layout[::step]) for layout in layouts]

    def _run_health_check(
        self, pipeline: Pipeline, batches: Sequence[Mapping[str, SourceNode]], *, check_determinism: bool
    ) -> list[StageOutputs]:
        """A stage's error can quote a value, and a client reads the rejection, so errors on a holdout are replaced."""
        try:
            return run_health_check(pipeline, batches, check_determinism=check_determinism)
        except CandidateRejectedError as error:
            if not pipeline.holdout or isinstance(error, NonDeterministicStageError):
                raise
        run_health_check(pipeline, batches[:1], check_determinism=check_determinism)
        raise CandidateRejectedError(
            "a stage fails on a slice that may be in the holdout; `check` without `holdout` gives the cause"
        )

    def sample_pipeline(self, random: Random, *, check_determinism: bool = False) -> PipelineSample:
        """Sample parameters and slices, run the health check on them, and infer the missing contracts."""
        pipeline = substitute_parameters(self.pipeline, sample_parameters(self.pipeline, random))
        batches = [
            {name: create_source_node(table) for name, table in tables.items()}
            for tables in self.slicer.sample_batches(default_rng(random.getrandbits(128)))
        ]
        outputs = self._run_health_check(pipeline, batches, check_determinism=check_determinism)
        visible, *others = outputs
        # A fault must change a table whose expected value cannot be copied from another slice.
        varying_outputs = frozenset(
            name
            for name in pipeline.outputs
            if not any(are_tables_equal(visible[name], other[name]) for other in others)
        )
        if not varying_outputs:
            raise CandidateRejectedError(
                f"there is too little data: {', '.join(pipeline.outputs)} is identical on two slices"
            )
        stages = tuple(
            replace(stage, contract=stage.contract or infer_contract([tables[stage.id] for tables in outputs]))
            for stage in pipeline.stages
        )
        return PipelineSample(
            pipeline=self.sources.annotate_sources(replace(pipeline, stages=stages)),
            batches=batches[:GRADED_BATCH_COUNT],
            evidence=ReferenceEvidence(sources=batches[-1]) if self.has_reference_batch else RuleEvidence(),
            open_ended_columns=self.slicer.open_ended_columns,
            required_outputs=varying_outputs,
            healthy_tables=outputs[:GRADED_BATCH_COUNT],
        )
