"""The interface between an episode and the grader of its task."""

from dataclasses import dataclass
from typing import Protocol

from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.sandbox.runner import SandboxRunner

VISIBLE_BATCH = 0
"""Index of the visible batch in every list of batches."""


@dataclass(frozen=True, kw_only=True)
class Assessment:
    """A grader's result, before the efficiency multiplier, the comment bonus and penalties are applied."""

    is_correct: bool
    """Whether every published table equals the expected table on every batch."""
    stage_score: float
    row_score: float
    column_score: float
    credit: float = 0.0
    """Partial credit that the efficiency multiplier does not scale."""
    structural_credit: float = 0.0
    """Partial credit that the efficiency multiplier scales."""
    repaired_stage_ids: frozenset[str] = frozenset()
    """Faulty stages in which every fault is repaired."""


CORRECT_ASSESSMENT = Assessment(is_correct=True, stage_score=1.0, row_score=1.0, column_score=1.0)
SKIPPED_ASSESSMENT = Assessment(is_correct=False, stage_score=0.0, row_score=0.0, column_score=0.0)


class Grader(Protocol):
    """Holds the expected tables of one task. Thread-safe."""

    def assess(self, stages: tuple[Stage, ...], runner: SandboxRunner) -> Assessment:
        """Grade `stages`. `runner` executes submitted code, so it never receives reference code or expected tables."""
