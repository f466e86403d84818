"""The steps of a live or replayed episode, in the form that the views render."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from pipeline_doctor.baseline.records import Transcript
from pipeline_doctor.schemas import Findings, Observation, TablePreview


def get_stage_code(observation: Observation) -> dict[str, str]:
    return {stage.stage_id: stage.code for stage in observation.pipeline_stages}


class CodeChange(NamedTuple):
    old_code: str
    new_code: str


@dataclass(frozen=True)
class HistoryStep:
    action: Any
    """The action as the agent sent it, which may be malformed."""
    reward: float
    observation: Observation
    code_changes: dict[str, CodeChange]
    """The stages that the step changed or added, by stage id."""
    reasoning: str = ""

    @property
    def action_type(self) -> str:
        return str(self.action.get("action_type")) if isinstance(self.action, dict) else ""


@dataclass
class EpisodeHistory:
    initial_observation: Observation
    steps: list[HistoryStep] = field(default_factory=list)
    is_replay: bool = False

    @property
    def observation(self) -> Observation:
        """The latest observation."""
        return self.steps[-1].observation if self.steps else self.initial_observation

    @property
    def stage_code(self) -> dict[str, str]:
        """The latest code of each stage, by stage id."""
        changed = {stage_id: change.new_code for step in self.steps for stage_id, change in step.code_changes.items()}
        return get_stage_code(self.initial_observation) | changed

    def add_step(self, action: Any, reward: float, observation: Observation) -> None:
        code_changes = self._compute_code_changes(get_stage_code(observation))
        self.steps.append(HistoryStep(action, reward, observation, code_changes))

    def _compute_code_changes(self, new_code: dict[str, str]) -> dict[str, CodeChange]:
        old_code = self.stage_code
        return {
            stage_id: CodeChange(old_code.get(stage_id, ""), code)
            for stage_id, code in new_code.items()
            if old_code.get(stage_id) != code
        }

    @classmethod
    def from_transcript(cls, transcript: Transcript, step_count: int) -> Self:
        """Rebuild the first `step_count` steps of `transcript`.

        A transcript stores neither row counts and findings after a code change nor the inputs of added stages, so the
        history omits them.
        """
        history = cls(Observation.model_validate(transcript.opening), is_replay=True)
        stages = history.initial_observation.pipeline_stages
        source_names = {name for stage in stages for name in stage.inputs} - set(history.stage_code)
        for step_number, step in enumerate(transcript.steps[:step_count], 1):
            update: dict[str, Any] = {
                "stage_statuses": step.stage_statuses,
                "last_action_result": step.result,
                "last_action_error": step.error,
                "last_action_table": step.table and TablePreview.model_validate(step.table),
                "current_score": step.score,
                "step_count": step_number,
                "done": step.done,
                "cost_budget": None,
                "rows_to_come": None,
            }
            if code_changes := history._compute_code_changes(step.new_code):
                sources = {name: table for name, table in history.observation.tables.items() if name in source_names}
                update |= dict.fromkeys(Findings.model_fields) | {"tables": sources, "stage_results": []}
            observation = history.observation.model_copy(update=update)
            history.steps.append(HistoryStep(step.action, step.reward, observation, code_changes, step.reasoning))
        return history
