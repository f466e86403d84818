"""Derives the constraints on each fault of a task from a tier's configuration."""

from dataclasses import dataclass

from pipeline_doctor.faults.registry import DRIFT, get_fault_kinds
from pipeline_doctor.tasks.tiers import TierConfig, get_bounds

MIN_OVERLAPPING_FAULT_COUNT = 4


@dataclass(frozen=True, kw_only=True)
class FaultSlot:
    """The constraints on one fault of a task. None allows both values."""

    loud: bool | None
    """Whether the fault makes a stage raise or violate its contract."""
    drift: bool | None = None
    """True requires data drift, and False requires a code fault."""


type SlotLayout = tuple[FaultSlot, ...]

CODE_FAULT = FaultSlot(loud=False, drift=False)


def list_slot_layouts(tier: TierConfig) -> list[SlotLayout]:
    """Return one layout for each fault count and drift count that `tier` allows, in ascending order of size."""
    min_fault_count, max_fault_count = get_bounds(tier.fault_count)
    min_drift_count, max_drift_count = get_bounds(tier.drift_count) if _has_drift_kind(tier) else (0, 0)
    return [
        _build_layout(tier, fault_count, drift_count)
        for fault_count in range(min_fault_count, max_fault_count + 1)
        for drift_count in range(min(min_drift_count, fault_count), min(max_drift_count, fault_count) + 1)
    ]


def requires_overlap(tier: TierConfig) -> bool:
    """Return whether two faults must affect the same published table, and two published tables must be affected."""
    return get_bounds(tier.fault_count)[0] >= MIN_OVERLAPPING_FAULT_COUNT


def relax_layout(layout: SlotLayout) -> SlotLayout:
    """Return `layout` without its requirements for drift, for code faults and for a loud fault."""
    return tuple(FaultSlot(loud=None if slot.loud else slot.loud) for slot in layout)


def _has_drift_kind(tier: TierConfig) -> bool:
    families = {kind.family for kind in get_fault_kinds().values() if kind.target == DRIFT}
    return not tier.fault_families or not families.isdisjoint(tier.fault_families)


def _build_layout(tier: TierConfig, fault_count: int, drift_count: int) -> SlotLayout:
    """Drift is silent. With a detailed ticket, the first code fault is loud, unless the families are restricted."""
    return tuple(
        FaultSlot(
            loud=None if tier.fault_families else tier.detailed_ticket and index == drift_count,
            drift=index < drift_count,
        )
        for index in range(fault_count)
    )
