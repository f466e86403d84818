"""The immutable state of an episode, and the transitions that actions share."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from pipeline_doctor.env.pipeline_run import PipelineRun
from pipeline_doctor.errors import ActionError
from pipeline_doctor.graders.assessment import Assessment
from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.sandbox.graph import create_stage_node
from pipeline_doctor.sandbox.process import WorkerReply
from pipeline_doctor.schemas import Comment, Findings, FixAttempt
from pipeline_doctor.tasks.task import Task

type EndReason = Literal["solved", "finished", "skipped", "out_of_steps"]


@dataclass(frozen=True, kw_only=True)
class ActionLogEntry:
    action_type: str
    failed: bool
    message: str


@dataclass(frozen=True, kw_only=True, eq=False)
class EpisodeState:
    """An episode between two steps. An action returns a modified copy, so a step that raises changes nothing."""

    task: Task
    pipeline_run: PipelineRun
    findings: Findings
    step_count: int = 0
    end_reason: EndReason | None = None
    comments: tuple[Comment, ...] = ()
    fix_attempts: tuple[FixAttempt, ...] = ()
    action_log: tuple[ActionLogEntry, ...] = ()
    assessment: Assessment | None = None
    """The grader's result for the current stages, or None if they have not been graded."""
    score: float = 0.0
    """Cumulative score included in the rewards returned so far, before penalties."""
    cost: float = 0.0
    penalties: float = 0.0

    @property
    def done(self) -> bool:
        return self.end_reason is not None

    def generate_stage_id(self, action_type: str) -> str:
        """Return an unused id for a stage that `action_type` appends at the current step."""
        stage_id = f"{action_type}_{self.step_count}"
        while stage_id in self.pipeline_run.nodes:
            stage_id += "_"
        return stage_id

    def run_new_stage(self, stage: Stage) -> WorkerReply:
        """Run `stage` without appending it, and raise `ActionError` if it fails. The runner caches the result."""
        run = self.pipeline_run
        for name in stage.inputs:
            run.require_output(name)
        reply = run.runner.get_result(create_stage_node(stage, {name: run.stage_nodes[name] for name in stage.inputs}))
        if reply.error:
            raise ActionError("\n".join(filter(None, (f"Nothing changed. {reply.error}", reply.printed.rstrip()))))
        return reply

    def append_stage(self, stage: Stage) -> Self:
        """Return the state with `stage` appended. Raise `ActionError` if the stage fails."""
        self.run_new_stage(stage)
        return self._record_fix((*self.pipeline_run.stages, stage), stage.id)

    def replace_stage(self, stage: Stage) -> Self:
        """Return the state in which `stage` replaces the stage with the same id, even if it fails."""
        stages = tuple(stage if old.id == stage.id else old for old in self.pipeline_run.stages)
        return self._record_fix(stages, stage.id)

    def _record_fix(self, stages: tuple[Stage, ...], stage_id: str) -> Self:
        run = self.pipeline_run.rerun(stages=stages)
        status = run.stage_results[stage_id].status
        attempt = FixAttempt(step=self.step_count, stage_id=stage_id, status=status, score=None)
        return replace(self, pipeline_run=run, fix_attempts=(*self.fix_attempts, attempt), assessment=None)
