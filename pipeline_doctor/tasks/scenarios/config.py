"""The schema of a scenario's `task.yaml`."""

from functools import cache
from typing import Any, Literal

import yaml
from pydantic import BaseModel, Field, PositiveInt

from pipeline_doctor.graders.penalties import PenaltyConfig
from pipeline_doctor.graders.rubric.config import RubricItem, TargetTable
from pipeline_doctor.schemas import Severity
from pipeline_doctor.tasks.catalog import NamedTask, find_task_files


class QualityCheck(BaseModel, frozen=True, extra="forbid"):
    """A check on the visible batch. If it fails, the agent is shown an issue."""

    table: str
    column: str | None = None
    type: Literal["missing", "duplicate", "format", "outlier"]
    severity: Severity = "major"
    rule: str
    """Completes the issue's description, which starts with "<count> rows"."""
    pattern: str = ""
    range: tuple[float, float] | None = None
    """The bounds of an outlier check. The default is 1.5 interquartile ranges beyond the quartiles."""


class PenaltySettings(BaseModel, frozen=True, extra="forbid"):
    per_error: float = 0.0
    out_of_steps: float = 0.0
    free_step_share: float = Field(default=0.0, ge=0, le=1)
    """The fraction of `max_steps` that incurs no step penalty."""
    max_step_penalty: float = 0.0
    """Divided equally among the remaining steps."""
    cost_budget: float | None = None
    per_unit_over_budget: float = 0.0

    def build_config(self, max_steps: int) -> PenaltyConfig:
        free_step_count = round(self.free_step_share * max_steps)
        return PenaltyConfig(
            per_error=self.per_error,
            out_of_steps=self.out_of_steps,
            free_step_count=free_step_count,
            per_extra_step=self.max_step_penalty / max(max_steps - free_step_count, 1),
            cost_budget=self.cost_budget,
            per_unit_over_budget=self.per_unit_over_budget,
        )


class StreamSettings(BaseModel, frozen=True, extra="forbid"):
    """Makes the last `row_count` rows of the scenario's only source arrive during the episode."""

    row_count: PositiveInt
    rows_per_arrival: PositiveInt
    steps_per_arrival: PositiveInt


class ScenarioConfig(NamedTask, frozen=True, extra="forbid"):
    rows: int
    """The default row count of the main source."""
    database: bool = False
    """Whether the tables are in a SQLite database, as opposed to pandas stages."""
    issue_registry: bool = False
    """Whether observations include the issue registry and the quality metrics. Requires a single target."""
    penalties: PenaltySettings = PenaltySettings()
    stream: StreamSettings | None = None
    ticket: str
    severity: str | None = None
    alerts: list[str] | None = None
    targets: dict[str, TargetTable]
    checks: tuple[QualityCheck, ...] = ()
    rubric: list[RubricItem]
    repair: list[dict[str, Any]]

    def get_source_name(self, table_name: str) -> str:
        """Return the name of a table's source. Outside a database, `table_name` refers to its latest version."""
        return table_name if self.database else f"raw_{table_name}"


@cache
def load_scenario(task_id: str) -> ScenarioConfig:
    return ScenarioConfig(task_id=task_id, **yaml.load(find_task_files()[task_id].read_bytes(), yaml.CSafeLoader))
