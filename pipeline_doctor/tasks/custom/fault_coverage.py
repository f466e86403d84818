"""The analysis behind `check`: the valid fault kinds of each stage, and the number of tasks in each tier."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import batched, permutations
from pathlib import Path
from random import Random
from typing import NamedTuple

from pydantic import BaseModel

from pipeline_doctor.errors import NoSuchTask
from pipeline_doctor.faults.registry import get_fault_kinds
from pipeline_doctor.faults.sites import Fault, FaultSites
from pipeline_doctor.pipelines.loader import load_pipeline
from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.tasks.catalog import DIFFICULTIES, Difficulty, GeneratedTaskId
from pipeline_doctor.tasks.custom import load_custom_provider
from pipeline_doctor.tasks.custom.disclosure import Disclosure, describe_disclosure
from pipeline_doctor.tasks.custom.provider import CustomPipelineProvider
from pipeline_doctor.tasks.errors import CandidateRejectedError
from pipeline_doctor.tasks.repair.generated import build_generated_task
from pipeline_doctor.tasks.repair.rivals import find_unfair_rival
from pipeline_doctor.tasks.repair.sample import PipelineSample
from pipeline_doctor.tasks.repair.slots import FaultSlot
from pipeline_doctor.tasks.repair.validator import FaultValidator
from pipeline_doctor.tasks.seeding import create_random
from pipeline_doctor.tasks.tiers import TIERS

MAX_SITES_PER_KIND = 3
KINDS_PER_VALIDATOR = 25
"""A validator retains every table that it computes, so it is replaced after this many (stage, kind) pairs."""
UNUSED_REASON = "not used: it feeds no published table"
COUNTING_METHOD = (
    "Faults were tried one at a time on one sample of slices. A tier's count is the number of ways to fill it with "
    "them, one kind of fault to a stage. It is an upper bound for that sample, as some faults are incompatible; "
    "other samples have other data and can admit other faults. Index 0 of each tier was built to verify it."
)

type ProgressCallback = Callable[[str, int, int], None]
"""Called with the name of the current phase, its number of completed items and its total number of items."""


class StageCoverage(BaseModel):
    stage_id: str
    loud: list[str] = []
    """Valid kinds that make a stage raise or violate a contract."""
    silent: list[str] = []
    """Valid kinds that change only the data."""
    not_admitted: list[str] = []
    """Kinds that match the stage, but that the validator rejected."""
    unfair: dict[str, str] = {}
    """For the kinds in `not_admitted` that could not be graded fairly, the reason."""
    reason: str = ""
    """Why no kind is valid."""
    is_constant: bool = False
    """The stage's table is published and equal on two slices, so a fault must also change another published table."""


class TierCoverage(BaseModel):
    difficulty: Difficulty
    tasks: int
    reason: str = ""


class CoverageReport(BaseModel):
    """The output of `check --json`."""

    pipeline: str
    fingerprint: str
    sources: dict[str, str]
    """How each source is sliced."""
    links: list[str]
    """The foreign keys that every slice preserves."""
    sent_to_model: Disclosure
    evidence: str
    problem: str
    """Why the pipeline has no tasks at all; empty if it may have some."""
    stages: list[StageCoverage]
    kinds: list[str]
    tiers: list[TierCoverage]
    counting: str = COUNTING_METHOD


class FaultTrait(NamedTuple):
    """The properties of a fault that a `FaultSlot` constrains."""

    loud: bool
    drift: bool


def analyze_fault_coverage(directory: str | Path, on_progress: ProgressCallback = lambda *_: None) -> CoverageReport:
    """Try each fault kind on each stage of the pipeline in `directory`, and build one task of each tier."""
    on_progress("Reading the sources", 0, 1)
    provider = load_custom_provider(directory)
    full_pipeline = load_pipeline(directory)
    on_progress("Running the healthy pipeline", 0, 1)
    rejection_reason = provider.rejection_reason
    coverage: dict[str, StageCoverage] = {}
    if not rejection_reason and not provider.pipeline.incident:
        try:
            coverage = _analyze_stages(provider, on_progress)
        except CandidateRejectedError as error:
            rejection_reason = str(error)
    tiers = []
    for index, difficulty in enumerate(DIFFICULTIES):
        on_progress("Building a task of each tier", index, len(DIFFICULTIES))
        tiers.append(_analyze_tier(provider, difficulty, list(coverage.values())))
    slicing = provider.slicer.indexes[0].partitioning.describe_sources()
    if full_pipeline.batches:
        slicing = dict.fromkeys(slicing, f"{len(provider.slicer.indexes)} batches, as supplied")
    used_stage_ids = {stage.id for stage in provider.pipeline.stages}
    return CoverageReport(
        pipeline=full_pipeline.name,
        fingerprint=provider.fingerprint,
        sources={name: slicing.get(name, UNUSED_REASON) for name in full_pipeline.sources},
        links=list(map(str, provider.slicer.indexes[0].partitioning.foreign_keys)),
        sent_to_model=describe_disclosure(provider),
        evidence="a reference run on other data" if provider.has_reference_batch else "the written rules",
        problem=rejection_reason,
        stages=[
            coverage.get(stage.id)
            or StageCoverage(stage_id=stage.id, reason="not tried" if stage.id in used_stage_ids else UNUSED_REASON)
            for stage in full_pipeline.stages
        ],
        kinds=sorted({kind for stage in coverage.values() for kind in (*stage.loud, *stage.silent)}),
        tiers=tiers,
    )


def _find_healthy_sample(provider: CustomPipelineProvider, random: Random) -> PipelineSample:
    """Return the first sample that passes every fault-free check, or raise the last rejection."""
    for _ in range(provider.max_attempts):
        try:
            sample = provider.sample_pipeline(random, check_determinism=True)
            with FaultValidator(sample, random) as validator:
                validator.check_healthy_pipeline()
                validator.check_reference_repair(())
            return sample
        except CandidateRejectedError as error:
            last_error = error
    raise last_error


def _analyze_stages(provider: CustomPipelineProvider, on_progress: ProgressCallback) -> dict[str, StageCoverage]:
    random = create_random("survey")
    sample = _find_healthy_sample(provider, random)
    sites = FaultSites(sample.pipeline, sample.visible_frames)
    candidates: dict[tuple[str, str], list[Fault]] = defaultdict(list)
    for kind_id, kind in get_fault_kinds().items():
        for fault in sites.find_faults(kind, random):
            candidates[fault.stage_id, kind_id].append(fault)
    constant_outputs = sample.pipeline.outputs.keys() - (sample.required_outputs or sample.pipeline.outputs)
    coverage = {
        stage.id: StageCoverage(stage_id=stage.id, is_constant=stage.id in constant_outputs)
        for stage in sample.pipeline.stages
    }
    for chunk in batched(enumerate(candidates.items()), KINDS_PER_VALIDATOR, strict=False):
        with FaultValidator(sample, random) as validator:
            for index, ((stage_id, kind_id), faults) in chunk:
                on_progress("Trying faults", index, len(candidates))
                sampled_faults = random.sample(faults, min(len(faults), MAX_SITES_PER_KIND))
                _record_kind(coverage[stage_id], kind_id, sampled_faults, validator)
    for stage in sample.pipeline.stages:
        coverage[stage.id].reason = _explain_missing_faults(stage, coverage[stage.id])
    return coverage


def _record_kind(coverage: StageCoverage, kind_id: str, faults: Iterable[Fault], validator: FaultValidator) -> None:
    """Validate `faults`, which share a kind and a stage, and add `kind_id` to the matching lists of `coverage`."""
    for fault in filter(validator.changes_stage_output, faults):
        valid_kinds = coverage.loud if validator.find_failing_stages([fault]) else coverage.silent
        if kind_id not in valid_kinds and validator.is_valid_fault(fault):
            if reason := find_unfair_rival(validator, fault):
                coverage.unfair[kind_id] = reason
            else:
                valid_kinds.append(kind_id)
    if kind_id in (*coverage.loud, *coverage.silent):
        coverage.unfair.pop(kind_id, None)
    else:
        coverage.not_admitted.append(kind_id)


def _explain_missing_faults(stage: Stage, coverage: StageCoverage) -> str:
    if coverage.loud or coverage.silent:
        return ""
    if coverage.unfair:
        return "the faults that match cannot be graded fairly"
    if coverage.not_admitted:
        return "the faults that match do too little on this data"
    return "no kind of fault matches its code" if stage.rule_by_line is None else "none matches a marked line"


def _analyze_tier(
    provider: CustomPipelineProvider, difficulty: Difficulty, stages: Sequence[StageCoverage]
) -> TierCoverage:
    try:
        build_generated_task(
            GeneratedTaskId(provider.pipeline.name, difficulty, 0), 0, "", TIERS[difficulty], [provider]
        )
    except NoSuchTask as error:
        return TierCoverage(difficulty=difficulty, tasks=0, reason=str(error).partition(": ")[2])
    if provider.pipeline.incident:
        return TierCoverage(difficulty=difficulty, tasks=1)
    strict_layouts = provider.get_slot_layouts(TIERS[difficulty], 0)
    relaxed_layouts = provider.get_slot_layouts(TIERS[difficulty], provider.max_attempts)
    task_count = count_fault_sets(stages, strict_layouts) or count_fault_sets(stages, relaxed_layouts) or 1
    return TierCoverage(difficulty=difficulty, tasks=task_count)


def count_fault_sets(stages: Iterable[StageCoverage], layouts: Sequence[tuple[FaultSlot, ...]]) -> int:
    """Count the sets of valid kinds, with at most one kind in each of `stages`, that match one of `layouts`."""
    max_fault_count = max(map(len, layouts))
    set_counts: Counter[tuple[FaultTrait, ...]] = Counter({(): 1})
    for stage in stages:
        kind_counts = Counter(
            FaultTrait(loud=loud, drift=get_fault_kinds()[kind_id].target == "drift")
            for loud, kind_ids in ((True, stage.loud), (False, stage.silent))
            for kind_id in kind_ids
        )
        for traits, set_count in list(set_counts.items()):
            if len(traits) < max_fault_count:
                for trait, kind_count in kind_counts.items():
                    set_counts[tuple(sorted((*traits, trait)))] += set_count * kind_count
    return sum(
        set_count
        for traits, set_count in set_counts.items()
        if any(_matches_layout(traits, layout) for layout in layouts)
    )


def _matches_layout(traits: Sequence[FaultTrait], layout: Sequence[FaultSlot]) -> bool:
    return len(traits) == len(layout) and any(
        all(
            slot.loud in (None, trait.loud) and slot.drift in (None, trait.drift)
            for trait, slot in zip(permutation, layout, strict=True)
        )
        for permutation in permutations(traits)
    )
