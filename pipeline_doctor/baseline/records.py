"""The records in a results file. Their field names are SQLite columns and JSON keys."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

type ChatMessage = dict[str, Any]

PROVIDER_FIELDS_KEY = "provider_fields"
"""The key of an assistant message or tool call that holds the data to send back to the provider. It is not stored."""


@dataclass(frozen=True)
class EvaluationRun:
    """The episodes of one agent with one configuration."""

    id: int
    name: str
    """The label, or else the name of the model or scripted agent. Not unique."""
    created: str
    settings: dict[str, Any]
    """`Settings.identity`: every setting that affects scores. Contains no secret."""

    @property
    def library_versions(self) -> dict[str, str]:
        """The pandas, numpy and SQLite versions that ran the stages. Empty if they were not recorded."""
        return self.settings.get("library_versions") or {}


class EpisodeSlot(NamedTuple):
    """The key of an episode within a run. The repeats of one `task_id` and `seed` form a group."""

    task_id: str
    seed: int
    repeat: int


@dataclass(slots=True)
class EpisodeOutcome:
    """One row of the `episodes` table."""

    task_id: str
    seed: int
    repeat: int
    pipeline: str = ""
    difficulty: str = ""
    feedback: str = ""
    task_version: int = 0
    score: float | None = None
    """None if the episode is unscored."""
    solved: bool = False
    reward: float = 0.0
    """The sum of the step rewards."""
    steps: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0.0
    fault_kinds: list[str] | None = None
    """Empty for a false alarm; None if the server withholds them."""
    fault_families: list[str] | None = None
    error: str = ""
    """The reason that the episode is unscored."""
    id: int | None = None
    """The primary key, assigned by the results file."""

    @property
    def slot(self) -> EpisodeSlot:
        return EpisodeSlot(self.task_id, self.seed, self.repeat)


@dataclass(frozen=True)
class TranscriptStep:
    """One action and its result."""

    action: dict[str, Any]
    """The action as the agent sent it, which may be malformed."""
    result: str
    error: bool
    reward: float
    score: float | None
    """None while final feedback hides the score."""
    done: bool
    stage_statuses: dict[str, str]
    new_code: dict[str, str]
    """The code of each stage that this step changed or added, by stage id."""
    table: dict[str, Any] | None = None
    """The serialized `Observation.last_action_table`. Format 1 does not store it."""
    reasoning: str = ""
    """The model's reasoning and prose before the action. If a reply has several actions, only the first has it."""


@dataclass
class Transcript:
    """The data needed to replay an episode without building its task."""

    opening: dict[str, Any] = field(default_factory=dict)
    """The serialized initial `Observation`. Empty if `reset` failed."""
    steps: list[TranscriptStep] = field(default_factory=list)
    messages: list[ChatMessage] = field(default_factory=list)
    """The untruncated conversation, in OpenAI's chat format."""
    tools: list[dict[str, Any]] = field(default_factory=list)


class EpisodeResult(NamedTuple):
    outcome: EpisodeOutcome
    transcript: Transcript
    is_outage: bool = False
    """True if the episode is unscored because of a failure that may be transient."""
