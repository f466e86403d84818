"""Tiers: named configurations of generated tasks. Importing this module does not import pandas."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from pipeline_doctor.faults.registry import FaultFamily

__all__ = ["TIERS", "TierConfig"]

type EvidenceKind = Literal["rules", "reference", "totals"]
type CountRange = int | tuple[int, int]
"""A count, or inclusive bounds that each task samples a count from."""

MAX_STAGE_COUNT = 200
MAX_FAULT_COUNT = 40


def get_bounds(count: CountRange) -> tuple[int, int]:
    return (count, count) if isinstance(count, int) else count


def _require_within(lowest: int, highest: int) -> AfterValidator:
    def validate(count: CountRange) -> CountRange:
        low, high = get_bounds(count)
        if not lowest <= low <= high <= highest:
            raise ValueError(f"must be a count, or ascending [min, max], from {lowest} to {highest}; got {count!r}")
        return count

    return AfterValidator(validate)


class TierConfig(BaseModel, frozen=True, extra="forbid"):
    """What the tasks of one tier are like."""

    stage_count: Annotated[CountRange, _require_within(1, MAX_STAGE_COUNT)] = Field(
        (6, 8), description="Stages in a synthesised pipeline: a count, or `[min, max]`."
    )
    fault_count: Annotated[CountRange, _require_within(1, MAX_FAULT_COUNT)] = Field(
        2, description="Faults in a task that is not a false alarm: a count, or `[min, max]`."
    )
    evidence: EvidenceKind | Annotated[tuple[EvidenceKind, ...], Field(min_length=1)] = Field(
        "rules", description="`rules`, `reference` or `totals`, or a list that each task samples from."
    )
    fault_families: tuple[FaultFamily, ...] = Field((), description="The families of the faults. Empty allows all.")
    max_steps: int = Field(25, ge=1, le=1_000, description="The step budget.")
    engines: tuple[Literal["pandas", "sql"], ...] = Field(
        ("pandas", "sql"), min_length=1, description="The engines of a synthesised pipeline's stages."
    )
    false_alarm_rate: float = Field(0.0, ge=0, le=1, description="The share of tasks whose pipeline is correct.")
    pipeline_source: Literal["synthesized", "library"] | None = Field(
        None, description="By default, a quarter of `validation` and `test` tasks use the library."
    )
    drift_count: Annotated[CountRange, _require_within(0, 4)] = Field(
        0, description="How many of the faults are data drift, at most one for each event source."
    )
    notice_count: int = Field(0, ge=0, le=16, description="Upstream change notices, real ones and decoys together.")
    alert_count: int = Field(0, ge=0, le=20, description="Monitoring alerts.")
    detailed_ticket: bool = Field(
        False, description="The ticket gives an example row and, with one fault, the first stage that is wrong."
    )
    max_rules_per_stage: int = Field(3, ge=1, le=6, description="Business rules in one synthesised stage.")
    max_prompt_length: int | None = Field(
        None, ge=2_000, description="A limit on the characters of a synthesised task's first prompt."
    )

    @model_validator(mode="after")
    def _check_fault_count(self) -> Self:
        if get_bounds(self.fault_count)[0] > get_bounds(self.stage_count)[1]:
            raise ValueError(f"fault_count {self.fault_count!r} must not exceed stage_count {self.stage_count!r}")
        return self

    @property
    def evidence_kinds(self) -> tuple[EvidenceKind, ...]:
        return (self.evidence,) if isinstance(self.evidence, str) else self.evidence


TIERS: dict[str, TierConfig] = {
    "starter": TierConfig(
        stage_count=(1, 3),
        fault_count=1,
        max_steps=8,
        detailed_ticket=True,
        max_rules_per_stage=2,
        max_prompt_length=2_300,
        pipeline_source="synthesized",
    ),
    "easy": TierConfig(stage_count=(4, 5), fault_count=1, max_steps=15, alert_count=1, detailed_ticket=True),
    "medium": TierConfig(
        stage_count=(6, 8),
        fault_count=2,
        max_steps=25,
        drift_count=(0, 1),
        notice_count=2,
        alert_count=2,
        detailed_ticket=True,
    ),
    "hard": TierConfig(
        stage_count=(9, 12),
        fault_count=3,
        evidence=("rules", "reference"),
        max_steps=35,
        false_alarm_rate=0.05,
        drift_count=1,
        notice_count=3,
        alert_count=3,
    ),
    "expert": TierConfig(
        stage_count=(13, 20),
        fault_count=(4, 5),
        evidence=("reference", "totals"),
        max_steps=45,
        false_alarm_rate=0.05,
        drift_count=(1, 2),
        notice_count=6,
        alert_count=5,
    ),
    "warehouse": TierConfig(
        stage_count=(60, 150),
        fault_count=(8, 20),
        max_steps=150,
        drift_count=(1, 3),
        notice_count=8,
        alert_count=5,
        pipeline_source="synthesized",
    ),
}
