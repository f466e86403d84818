"""One episode: applies actions to its state, and computes rewards, observations and the grade."""

from dataclasses import replace

from pipeline_doctor.env.actions import ACTIONS, ActionResult, get_action_types, parse_action
from pipeline_doctor.env.actions.base import MAX_MESSAGE_LENGTH
from pipeline_doctor.env.documents import get_documents
from pipeline_doctor.env.pipeline_run import PipelineRun
from pipeline_doctor.env.state import ActionLogEntry, EpisodeState
from pipeline_doctor.errors import ActionError
from pipeline_doctor.graders.assessment import SKIPPED_ASSESSMENT, Assessment
from pipeline_doctor.graders.episode_score import (
    SOLVED_SCORE,
    compute_episode_score,
    compute_false_alarm_score,
    get_efficiency_indicator,
)
from pipeline_doctor.sandbox.runner import SandboxRunner
from pipeline_doctor.schemas import Feedback, Findings, Grade, Observation
from pipeline_doctor.tasks.catalog import TASK_VERSION
from pipeline_doctor.tasks.task import Task

MAX_LOGGED_MESSAGE_LENGTH = 200
EPISODE_OVER_MESSAGE = "The episode is over. Reset to start another."


class Episode:
    """One attempt at `task`. `step` replaces the state only after every part of the step has succeeded."""

    def __init__(self, task: Task, feedback: Feedback) -> None:
        self.task = task
        self.feedback = feedback
        self.action_types = get_action_types(task.family)
        self._documents = get_documents(task)
        # Hidden batches have their own worker, so that submitted code cannot pass their data to the agent.
        self._grading_runner = SandboxRunner(task.limits, task.output_cache)
        run = PipelineRun(task.stages, task.visible_tables, SandboxRunner(task.limits, task.output_cache))
        findings = task.monitor.compute_findings(run, Findings()) if task.monitor else Findings()
        self._last_result = ActionResult(EpisodeState(task=task, pipeline_run=run, findings=findings), "")

    @property
    def state(self) -> EpisodeState:
        return self._last_result.state

    @property
    def pipeline_run(self) -> PipelineRun:
        return self.state.pipeline_run

    @property
    def done(self) -> bool:
        return self.state.done

    @property
    def visible_score(self) -> float | None:
        return self.state.score if self.done or self.feedback == "live" else None

    @property
    def worker_pids(self) -> list[int]:
        return [pid for pid in (self.pipeline_run.runner.pid, self._grading_runner.pid) if pid is not None]

    def step(self, action: object) -> float:
        """Apply `action`, which may be malformed, and return the reward."""
        previous = self.state
        if previous.done:
            self._last_result = ActionResult(previous, EPISODE_OVER_MESSAGE, failed=True)
            return 0.0
        self._last_result = self._compute_step(previous, action)
        if self.done:
            self.release_workers()
        return self.state.score - previous.score - (self.state.penalties - previous.penalties)

    def get_observation(self) -> Observation:
        task = self.task
        state = self.state
        run = state.pipeline_run
        cost_budget = task.penalties.cost_budget
        return Observation(
            task_id=task.id,
            ticket=task.ticket,
            documents=self._documents,
            pipeline_stages=run.stage_definitions,
            stage_results=list(run.stage_results.values()),
            stage_statuses={name: result.status for name, result in run.stage_results.items()},
            source_schema=next(iter(run.sources.values())).dtypes,
            tables=run.table_summaries,
            outputs=list(task.outputs),
            current_score=self.visible_score,
            reasoning_trace=list(state.comments),
            fix_history=list(state.fix_attempts),
            efficiency_indicator=get_efficiency_indicator(state.step_count, task.max_steps),
            last_action_result=self._last_result.message,
            last_action_error=self._last_result.failed,
            last_action_table=self._last_result.table,
            available_actions=[name for name in self.action_types if ACTIONS[name].is_offered(task)],
            step_count=state.step_count,
            max_steps=task.max_steps,
            done=state.done,
            penalties=state.penalties,
            cost_used=None if cost_budget is None else state.cost,
            cost_budget=cost_budget,
            rows_to_come=_count_pending_rows(state),
            **vars(state.findings),
        )

    def get_grade(self) -> Grade:
        """Return the grade of the current stages. Any run uses a temporary worker, so the episode is unaffected."""
        task = self.task
        state = self.state
        with SandboxRunner(task.limits, task.output_cache) as runner:
            assessment = state.assessment or task.grader.assess(state.pipeline_run.stages, runner)
        score = _compute_score(state, assessment) if self.visible_score is None else state.score
        return Grade(
            score=score,
            solved=score == SOLVED_SCORE,
            penalties=state.penalties,
            stage_pass_rate=assessment.stage_score,
            output_row_score=assessment.row_score,
            column_match=assessment.column_score,
            task_id=task.id,
            task_version=TASK_VERSION,
            fault_kinds=[fault.kind for fault in task.faults] if state.done else None,
            fault_families=[fault.family for fault in task.faults] if state.done else None,
        )

    def release_workers(self) -> None:
        """Stop both workers. The next step that needs one starts it again."""
        self.pipeline_run.runner.release_worker()
        self._grading_runner.release_worker()

    def _compute_step(self, previous: EpisodeState, action: object) -> ActionResult:
        result = self._apply_action(replace(previous, step_count=previous.step_count + 1), action)
        state = result.state
        if self.feedback == "live" and state.fix_attempts is not previous.fix_attempts:
            state = self._grade_last_fix(state)
        state, stream_message = _receive_stream_rows(state)
        if self.task.monitor and state.pipeline_run is not previous.pipeline_run:
            state = replace(state, findings=self.task.monitor.compute_findings(state.pipeline_run, state.findings))
        if not state.done and state.step_count >= self.task.max_steps:
            state = replace(state, end_reason="out_of_steps")
        state = replace(state, penalties=_compute_penalties(state))
        message = result.message + stream_message
        if state.done:
            state = self._update_score(state)
            message += _format_final_score(state)
        return replace(result, state=state, message=message)

    def _apply_action(self, state: EpisodeState, action: object) -> ActionResult:
        """Parse and apply `action`, and add it to the action log and the total cost."""
        action_type = "malformed action"
        cost = 0.0
        try:
            parsed_action = parse_action(action, self.action_types)
            action_type = parsed_action.action_type
            cost = parsed_action.cost
            result = parsed_action.apply(state)
        except ActionError as error:
            result = ActionResult(state, str(error), failed=True)
        message = result.message[:MAX_MESSAGE_LENGTH]
        entry = ActionLogEntry(
            action_type=action_type, failed=result.failed, message=message[:MAX_LOGGED_MESSAGE_LENGTH]
        )
        state = replace(result.state, action_log=(*state.action_log, entry), cost=state.cost + cost)
        return replace(result, state=state, message=message)

    def _grade_last_fix(self, state: EpisodeState) -> EpisodeState:
        """Record the new score in the last fix attempt. A solved episode ends, unless its task has a stream."""
        state = self._update_score(state)
        *earlier_attempts, last_attempt = state.fix_attempts
        return replace(
            state,
            fix_attempts=(*earlier_attempts, last_attempt.model_copy(update={"score": state.score})),
            end_reason="solved" if state.score == SOLVED_SCORE and not self.task.stream else state.end_reason,
        )

    def _update_score(self, state: EpisodeState) -> EpisodeState:
        if state.end_reason == "skipped":
            assessment = SKIPPED_ASSESSMENT
        else:
            assessment = state.assessment or self.task.grader.assess(state.pipeline_run.stages, self._grading_runner)
        return replace(state, assessment=assessment, score=_compute_score(state, assessment))


def _compute_score(state: EpisodeState, assessment: Assessment) -> float:
    if state.task.is_false_alarm:
        return compute_false_alarm_score(assessment, is_finished=state.end_reason == "finished")
    return compute_episode_score(
        assessment,
        comments=state.comments,
        fix_attempts=state.fix_attempts,
        stage_ids=state.pipeline_run.stage_results,
        faulty_stage_ids=[fault.stage_id for fault in state.task.faults],
        max_steps=state.task.max_steps,
    )


def _compute_penalties(state: EpisodeState) -> float:
    return state.task.penalties.compute_penalty(
        error_count=sum(entry.failed for entry in state.action_log),
        step_count=state.step_count,
        cost=state.cost,
        is_out_of_steps=state.end_reason == "out_of_steps",
    )


def _format_final_score(state: EpisodeState) -> str:
    prefix = "Out of steps. " if state.end_reason == "out_of_steps" else ""
    outcome = "solved" if state.score == SOLVED_SCORE else "not solved"
    return f"\n{prefix}Final score {state.score:.3f}: {outcome}."


def _count_pending_rows(state: EpisodeState) -> int | None:
    """Return how many rows of the streaming source have not arrived, or None if the task has no stream."""
    stream = state.task.stream
    if stream is None:
        return None
    return stream.complete_source.row_count - state.pipeline_run.sources[stream.source_name].row_count


def _receive_stream_rows(state: EpisodeState) -> tuple[EpisodeState, str]:
    """If rows of the streaming source are due at this step, rerun the pipeline with them and describe the change."""
    stream = state.task.stream
    if not stream or state.done or state.step_count % stream.steps_per_arrival or not _count_pending_rows(state):
        return state, ""
    previous_run = state.pipeline_run
    name = stream.source_name
    source = stream.complete_source.take_first_rows(previous_run.sources[name].row_count + stream.rows_per_arrival)
    run = previous_run.rerun(sources={**previous_run.sources, name: source})
    description = run.describe_change(run.stages[0].id, previous_run)
    message = f"\n{stream.rows_per_arrival} new rows arrived in {name} and the stages ran again:\n{description}"
    return replace(state, pipeline_run=run), message
