"""The data that an episode returns: observations, states and grades."""

from typing import Literal

from pydantic import BaseModel, Field

__all__ = [
    "ColumnStatistics",
    "Comment",
    "Feedback",
    "FixAttempt",
    "Grade",
    "Issue",
    "Observation",
    "Quality",
    "StageDefinition",
    "StageResult",
    "State",
    "TablePreview",
    "TableSummary",
]

MAX_SHOWN_COLUMNS = 100
MAX_EXPANDED_STAGES = 30
"""With more stages than this, prompts and action results summarise the pipeline."""
PUBLISHED_TABLES_TITLE = "Published tables"
SOURCES_TITLE = "Sources"
RULES_TITLE = "Business rules"

Feedback = Literal["live", "final"]
EfficiencyIndicator = Literal["optimal", "good", "slow"]
Status = Literal["PASSING", "FAILING", "SKIPPED"]


class _CopiedModel(BaseModel, revalidate_instances="always"):
    """Copied when an observation is created, so that modifying the observation does not modify the episode."""


class StageDefinition(_CopiedModel):
    stage_id: str
    engine: str
    inputs: list[str]
    code: str
    table: str | None = Field(None, description="The table that this stage gives a version of, if operations apply.")


class StageResult(_CopiedModel):
    stage_id: str
    status: Status
    row_count: int | None = Field(description="Null where the stage produced no table.")
    error: str = Field(description="What the code raised, or how its output violates its contract.")


class TableSummary(_CopiedModel):
    columns: dict[str, str] = Field(description="Column name to dtype.")
    row_count: int


class ColumnStatistics(_CopiedModel, frozen=True):
    name: str
    dtype: str
    null_count: int
    distinct_count: int
    summary: str = Field(description="The range or the most common values, or an empty string.")


class TablePreview(_CopiedModel, frozen=True):
    caption: str = Field(description='For example, "6 rows, 4 columns".')
    row_count: int = Field(description="Of the whole table.")
    column_count: int = Field(description="Of the whole table.")
    columns: list[str] = Field(description="The names of the columns shown.")
    rows: list[list[str]] = Field(description="The rows shown. Text cells are JSON-quoted, and null is NaN.")
    profiles: list[ColumnStatistics] = Field(description="Empty unless the action profiles the columns.")


class Comment(_CopiedModel):
    step: int
    stage_id: str | None
    comment: str


class FixAttempt(_CopiedModel):
    step: int
    stage_id: str
    status: Status
    score: float | None


IssueType = Literal["missing", "duplicate", "type_error", "format", "outlier", "schema", "over_cleaning"]
Severity = Literal["critical", "major", "minor"]


class Issue(_CopiedModel, frozen=True):
    issue_id: str
    issue_type: IssueType
    table: str
    column: str | None
    rows: list[int] = Field(description="Positions of the first few rows that have it, counted from 0.")
    row_count: int
    severity: Severity
    description: str
    resolved: bool


class Quality(_CopiedModel, frozen=True):
    """Each figure is the share of rows that are free of that kind of issue."""

    completeness: float
    consistency: float
    validity: float
    uniqueness: float


class Findings(BaseModel):
    """Monitoring results that scenario tasks compute from the visible batch. A field is null if the task has none."""

    severity: str | None = Field(None, description="Of an incident: P1 is the most urgent.")
    alerts: list[str] | None = Field(None, description="From monitoring, when the incident opened. Some are noise.")
    schema_expected: dict[str, dict[str, str]] | None = Field(None, description="Table to column to type.")
    schema_actual: dict[str, dict[str, str]] | None = Field(None, description="The same, for the tables as they are.")
    detected_issues: list[str] | None = Field(None, description="Open issues, each led by its table's name.")
    issue_registry: list[Issue] | None = Field(None, description="Every issue seen so far, open or resolved.")
    quality: Quality | None = Field(None, description="Completeness, consistency, validity and uniqueness.")
    schema_dump: str | None = Field(None, description="The DDL of the current database.")


class Observation(Findings):
    task_id: str = Field(description="The task's id.")
    ticket: str = Field(description="The symptom as it was reported, or the work to do.")
    documents: dict[str, str] = Field(description="Title to text.")
    pipeline_stages: list[StageDefinition] = Field(description="In run order.")
    stage_results: list[StageResult] = Field(description="Each stage's status, row count and error.")
    stage_statuses: dict[str, Status] = Field(description="Stage id to PASSING, FAILING or SKIPPED.")
    source_schema: dict[str, str] = Field(description="Column to dtype, for the first source.")
    tables: dict[str, TableSummary] = Field(description="Every source and stage output.")
    outputs: list[str] = Field(description="The published tables, which are what is graded.")
    current_score: float | None = Field(description="Null while feedback hides it.")
    reasoning_trace: list[Comment] = Field(description="The comments so far.")
    fix_history: list[FixAttempt] = Field(description="Each change so far, with its status and any score shown.")
    efficiency_indicator: EfficiencyIndicator = Field(description="By how much of the step budget is used.")
    last_action_result: str = Field(description="What the last action showed or did.")
    last_action_error: bool = Field(description="Whether it failed.")
    last_action_table: TablePreview | None = Field(
        None, description="The table that `last_action_result` shows, as data. Null if it shows none."
    )
    available_actions: list[str] = Field(description="The action types that this task offers.")
    step_count: int = Field(description="Steps used.")
    max_steps: int = Field(description="The step budget.")
    done: bool = Field(description="Whether the episode has ended.")
    penalties: float = Field(0.0, description="Subtracted from the rewards so far. The score does not include them.")
    cost_used: float | None = Field(None, description="Null where actions cost nothing.")
    cost_budget: float | None = Field(None, description="Cost beyond this is penalised.")
    rows_to_come: int | None = Field(None, description="Rows of a stream that have yet to arrive.")


class State(BaseModel):
    episode_id: str
    task_id: str
    task_version: int
    seed: int
    pipeline: str
    difficulty: str
    feedback: Feedback
    step_count: int
    max_steps: int
    current_score: float | None
    done: bool


class Grade(BaseModel):
    score: float = Field(description="From 0 to 1. Only a solved episode scores above 0.9.")
    solved: bool = Field(description="Every published table is right on every batch.")
    penalties: float = Field(0.0, description="The episode's rewards sum to the score less this.")
    stage_pass_rate: float = Field(description="Share of stages whose output is right on the hidden batches.")
    output_row_score: float = Field(description="Row Jaccard of the published tables on the hidden batches.")
    column_match: float = Field(description="Share of published columns whose values are right.")
    task_id: str = Field(description="The task's id.")
    task_version: int = Field(description="Scores are comparable within one version.")
    fault_kinds: list[str] | None = Field(None, description="Null until the episode ends; empty on a false alarm.")
    fault_families: list[str] | None = Field(None, description="The family of each of those kinds.")
