"""Penalties, which are subtracted from an episode's rewards and do not change its score."""

from dataclasses import dataclass

RUBRIC_DOCUMENT_TITLE = "Rubric"
"""Title of the task document that states the penalties. The episode appends the action costs to it."""


@dataclass(frozen=True, kw_only=True)
class PenaltyConfig:
    """The penalties that a task declares. The defaults declare none."""

    per_error: float = 0.0
    out_of_steps: float = 0.0
    free_step_count: int = 0
    per_extra_step: float = 0.0
    """Charged for each step after the first `free_step_count`."""
    cost_budget: float | None = None
    """If set, each action adds its `cost` to the episode's total."""
    per_unit_over_budget: float = 0.0

    def compute_penalty(self, *, error_count: int, step_count: int, cost: float, is_out_of_steps: bool) -> float:
        """Return the cumulative penalty of an episode with these totals."""
        return (
            self.per_error * error_count
            + (self.out_of_steps if is_out_of_steps else 0.0)
            + self.per_extra_step * max(step_count - self.free_step_count, 0)
            + self.per_unit_over_budget * max(cost - (self.cost_budget or 0), 0)
        )
