"""Builds generated tasks, deterministically from the id, seed and salt."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from random import Random

from pipeline_doctor.errors import NoSuchTask
from pipeline_doctor.faults.registry import get_fault_kinds
from pipeline_doctor.faults.sites import Fault, FaultSites
from pipeline_doctor.pipelines.model import escape_unprintable
from pipeline_doctor.tasks.catalog import GeneratedTaskId
from pipeline_doctor.tasks.errors import CandidateRejectedError
from pipeline_doctor.tasks.evidence.model import ReferenceEvidence, TotalsEvidence
from pipeline_doctor.tasks.repair.announcements import sample_announced_drifts
from pipeline_doctor.tasks.repair.assembly import assemble_task
from pipeline_doctor.tasks.repair.fault_selection import choose_faults, has_loudness
from pipeline_doctor.tasks.repair.provider import PipelineProvider
from pipeline_doctor.tasks.repair.recorded_faults import validate_recorded_faults
from pipeline_doctor.tasks.repair.sample import PipelineSample
from pipeline_doctor.tasks.repair.slots import CODE_FAULT, requires_overlap
from pipeline_doctor.tasks.repair.task_builder import TaskMetadata
from pipeline_doctor.tasks.repair.validator import FaultValidator
from pipeline_doctor.tasks.seeding import create_random
from pipeline_doctor.tasks.task import Task
from pipeline_doctor.tasks.tiers import TierConfig

MAX_ATTEMPTS = 64
FALSE_ALARM_SLOTS = (CODE_FAULT, CODE_FAULT)
"""The ticket of a false alarm quotes the output of a copy of the pipeline that has these faults."""


def build_generated_task(
    task_id: GeneratedTaskId, seed: int, salt: str, tier: TierConfig, providers: Sequence[PipelineProvider]
) -> Task:
    """Sample from `providers` until a candidate is valid. Raises `NoSuchTask` when their attempts are used up."""
    # An incident has its own faults, so the tier's number of faults does not apply.
    reasons = [
        provider.get_unsupported_reason(tier)
        if not provider.pipeline.incident
        else _check_incident_tier(provider, tier)
        for provider in providers
    ]
    providers = [provider for provider, reason in zip(providers, reasons, strict=True) if not reason]
    if not providers:
        raise _create_error(task_id, reasons[0] if reasons else "it has no library pipelines")
    random = create_random(salt, task_id.collection, task_id.difficulty, task_id.index, seed)
    is_false_alarm = random.random() < tier.false_alarm_rate
    allow_held_out = task_id.collection not in ("train", "validation")
    kinds = [
        kind
        for kind in get_fault_kinds().values()
        if (allow_held_out or not kind.held_out) and (not tier.fault_families or kind.family in tier.fault_families)
    ]
    if requires_overlap(tier):
        providers = [provider for provider in providers if len(provider.pipeline.outputs) > 1] or providers
    metadata = TaskMetadata(
        id=str(task_id), seed=seed, difficulty=task_id.difficulty, feedback="final", max_steps=tier.max_steps
    )
    rejection_counts: Counter[str] = Counter()
    for attempt in range(min(MAX_ATTEMPTS, sum(provider.max_attempts for provider in providers))):
        provider = random.choice(providers)
        try:
            sample = _select_evidence(provider.sample_pipeline(random), tier, random)
            if sample.pipeline.incident:
                return _build_incident_task(metadata, tier, sample, random)
            slots = (
                FALSE_ALARM_SLOTS[: len(sample.pipeline.stages)]
                if is_false_alarm
                else random.choice(provider.get_slot_layouts(tier, attempt))
            )
            with FaultValidator(sample, random) as validator:
                validator.check_healthy_pipeline()
                sites = FaultSites(sample.pipeline, sample.visible_frames)
                drift_slots = [slot for slot in slots if slot.drift is not False]
                drift_loudness = None if any(slot.loud is None for slot in slots) else False
                drifts = sample_announced_drifts(
                    sites,
                    kinds,
                    random,
                    count=max(tier.notice_count, len(drift_slots)),
                    is_candidate=partial(_could_be_injected, validator, drift_loudness),
                    prefer_subtle=not tier.detailed_ticket,
                )
                overlapping = requires_overlap(tier) and not is_false_alarm
                faults = choose_faults(
                    validator, sites, random, kinds=kinds, drifts=drifts, slots=slots, overlapping=overlapping
                )
                return assemble_task(
                    metadata, tier, validator, faults, random, announced_drifts=drifts, is_false_alarm=is_false_alarm
                )
        except CandidateRejectedError as error:
            rejection_counts[str(error)] += 1
    reason, _ = rejection_counts.most_common(1)[0]
    raise _create_error(task_id, reason)


def _could_be_injected(validator: FaultValidator, loud: bool | None, drift: Fault) -> bool:
    """Apply the cheapest checks of a real drift to decoys too, since some wordings would otherwise mark a decoy."""
    validator.retain_tables(())
    return has_loudness(validator, drift, loud) and validator.changes_published_table([drift])


def _check_incident_tier(provider: PipelineProvider, tier: TierConfig) -> str:
    return "the faults of an incident belong to no family" if tier.fault_families else provider.rejection_reason


def _build_incident_task(metadata: TaskMetadata, tier: TierConfig, sample: PipelineSample, random: Random) -> Task:
    with FaultValidator(sample, random) as validator:
        validator.check_healthy_pipeline()
        faults = validate_recorded_faults(validator)
        return assemble_task(metadata, tier, validator, faults, random, announced_drifts=())


def _create_error(task_id: GeneratedTaskId, reason: str) -> NoSuchTask:
    return NoSuchTask(escape_unprintable(f"{task_id.collection} admits no {task_id.difficulty} task: {reason}"))


def _select_evidence(sample: PipelineSample, tier: TierConfig, random: Random) -> PipelineSample:
    """Reduce the reference run of `sample`, if it has one, to its totals if that kind is drawn from `tier`."""
    kinds = [kind for kind in tier.evidence_kinds if kind != "rules"]
    evidence = sample.evidence
    if not (isinstance(evidence, ReferenceEvidence) and kinds and random.choice(kinds) == "totals"):
        return sample
    return replace(sample, evidence=TotalsEvidence(**vars(evidence)))
