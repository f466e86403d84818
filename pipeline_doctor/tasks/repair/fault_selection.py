"""The randomized search for faults that fill a tier's slots."""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

from pipeline_doctor.faults.registry import DRIFT, FaultKind
from pipeline_doctor.faults.sites import Fault, FaultSites
from pipeline_doctor.tasks.errors import CandidateRejectedError
from pipeline_doctor.tasks.repair.rivals import find_unfair_rival
from pipeline_doctor.tasks.repair.slots import FaultSlot
from pipeline_doctor.tasks.repair.validator import FaultValidator

MAX_SITES_PER_KIND = 2


def choose_faults(
    validator: FaultValidator,
    sites: FaultSites,
    random: Random,
    *,
    kinds: Sequence[FaultKind],
    drifts: Sequence[Fault],
    slots: Sequence[FaultSlot],
    overlapping: bool,
) -> list[Fault]:
    """Return one valid, fair fault for each slot, in pipeline order, with distinct kinds and stages.

    Code faults come from `kinds`, and drift from the announced `drifts`. `overlapping` is the result of
    `requires_overlap`. Raises `CandidateRejectedError` if a slot cannot be filled.
    """
    selected: list[Fault] = []
    for slot_number, slot in enumerate(slots, start=1):
        refusal = ""
        for fault in _iterate_candidates(sites, random, kinds=kinds, drifts=drifts, slot=slot, selected=selected):
            validator.retain_tables(selected)
            if not (
                has_loudness(validator, fault, slot.loud)
                and validator.is_valid_fault(fault)
                and (slot_number < len(slots) or _is_valid_set(validator, [*selected, fault], overlapping))
            ):
                continue
            if reason := find_unfair_rival(validator, fault):
                refusal = f"; in stage {fault.stage_id}, {reason}"
                continue
            selected.append(fault)
            break
        else:
            visibility = {True: "contract-breaking", False: "silent", None: "valid"}[slot.loud]
            category = "drift" if slot.drift else "fault"
            raise CandidateRejectedError(f"no {visibility} {category} is left for fault {slot_number}{refusal}")
    stage_ids = [stage.id for stage in validator.pipeline.stages]
    return sorted(selected, key=lambda fault: stage_ids.index(fault.stage_id))


def has_loudness(validator: FaultValidator, fault: Fault, loud: bool | None) -> bool:
    """Return whether `fault` changes its stage's output, and makes a stage fail exactly if `loud`."""
    return validator.changes_stage_output(fault) and (loud is None or loud == validator.has_failing_stage([fault]))


def _iterate_candidates(
    sites: FaultSites,
    random: Random,
    *,
    kinds: Sequence[FaultKind],
    drifts: Sequence[Fault],
    slot: FaultSlot,
    selected: Sequence[Fault],
) -> Iterator[Fault]:
    """Sampling kinds before sites avoids a bias to kinds with many sites."""
    used_stage_ids = {fault.stage_id for fault in selected}
    used_kinds = {fault.kind for fault in selected}
    options: list[FaultKind | Fault] = [] if slot.drift is False else [*drifts]
    if not slot.drift:
        options += [kind for kind in kinds if kind.target != DRIFT]
    for option in random.sample(options, len(options)):
        faults = [option] if isinstance(option, Fault) else sites.find_faults(option, random)
        candidates = [
            fault for fault in faults if fault.stage_id not in used_stage_ids and fault.kind not in used_kinds
        ]
        yield from random.sample(candidates, min(len(candidates), MAX_SITES_PER_KIND))


def _is_valid_set(validator: FaultValidator, faults: Sequence[Fault], overlapping: bool) -> bool:
    """Return whether the combined impact of `faults` is as loud as their separate impacts, and `overlapping`."""
    affected_outputs = (name for fault in faults for name in validator.measure_impact([fault]).incorrect_outputs)
    if overlapping and max(Counter(affected_outputs).values()) < 2:
        return False
    impact = validator.measure_impact(faults)
    min_output_count = min(2, len(validator.pipeline.outputs)) if overlapping else 1
    expects_failure = any(validator.has_failing_stage([fault]) for fault in faults)
    return len(impact.incorrect_outputs) >= min_output_count and bool(impact.failing_stage_ids) == expects_failure
