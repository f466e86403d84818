"""Providers sample the pipeline and data of a repair task."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Protocol

from pipeline_doctor.pipelines.builtin import generate_batch, load_library
from pipeline_doctor.pipelines.model import Pipeline
from pipeline_doctor.pipelines.parameters import sample_parameters, substitute_parameters
from pipeline_doctor.sandbox.graph import SourceNode, create_source_node
from pipeline_doctor.tasks.evidence.model import ReferenceEvidence, RuleEvidence
from pipeline_doctor.tasks.repair.sample import PipelineSample
from pipeline_doctor.tasks.repair.slots import SlotLayout, list_slot_layouts
from pipeline_doctor.tasks.task import HIDDEN_BATCH_COUNT
from pipeline_doctor.tasks.tiers import EvidenceKind, TierConfig


class PipelineProvider(Protocol):
    @property
    def pipeline(self) -> Pipeline: ...

    @property
    def max_attempts(self) -> int:
        """The number of samples that this provider adds to the retry budget of a task."""

    @property
    def rejection_reason(self) -> str:
        """Why the pipeline has no task of any tier, or an empty string."""

    def get_unsupported_reason(self, tier: TierConfig) -> str:
        """Return why no sample can give a task of `tier`, or an empty string if no reason is known."""

    def get_slot_layouts(self, tier: TierConfig, attempt: int) -> Sequence[SlotLayout]:
        """Return the fault layouts to choose from on the zero-based `attempt`."""

    def sample_pipeline(self, random: Random) -> PipelineSample:
        """Return a new sample, or raise `CandidateRejectedError`."""


@dataclass(frozen=True, eq=False)
class BuiltinProvider:
    """Samples a pipeline that ships with the package, with batches from its `generate.py`."""

    pipeline: Pipeline
    row_count: int
    evidence_kind: EvidenceKind = "rules"
    """Any kind but `rules` adds a reference run."""
    max_attempts = 8
    rejection_reason = ""

    def get_unsupported_reason(self, tier: TierConfig) -> str:
        fault_count = len(list_slot_layouts(tier)[0])
        if fault_count > (stage_count := len(self.pipeline.stages)):
            return f"its {fault_count} faults need a stage each, and {self.pipeline.name} has {stage_count}"
        return ""

    def get_slot_layouts(self, tier: TierConfig, attempt: int) -> Sequence[SlotLayout]:
        return [layout for layout in list_slot_layouts(tier) if len(layout) <= len(self.pipeline.stages)]

    def sample_pipeline(self, random: Random) -> PipelineSample:
        parameters = sample_parameters(self.pipeline, random)
        frame_cache = {}

        def generate_sources() -> dict[str, SourceNode]:
            frames = generate_batch(self.pipeline, random.getrandbits(128), self.row_count, parameters)
            sources = {name: create_source_node(frame) for name, frame in frames.items()}
            frame_cache.update({sources[name]: frame for name, frame in frames.items()})
            return sources

        batches = [generate_sources() for _ in range(1 + HIDDEN_BATCH_COUNT)]
        evidence = RuleEvidence() if self.evidence_kind == "rules" else ReferenceEvidence(sources=generate_sources())
        return PipelineSample(
            pipeline=substitute_parameters(self.pipeline, parameters),
            batches=batches,
            evidence=evidence,
            frame_cache=frame_cache,
        )


def create_library_providers(split: str, row_count: int, tier: TierConfig) -> list[PipelineProvider]:
    """Return a provider for each library pipeline in `split` and each kind of evidence. `train` has none."""
    return [
        BuiltinProvider(pipeline, row_count, evidence_kind)
        for pipeline in load_library().values()
        if split == ("test" if pipeline.held_out else "validation")
        for evidence_kind in tier.evidence_kinds
    ]
