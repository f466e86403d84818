"""Evaluates a plan, and variants of it, on one batch with the interpreter."""

from collections.abc import Iterator, Mapping
from functools import cache

from pipeline_doctor.tasks.synthesis.algebra.frames import Frame, TextPool, are_frames_distinct
from pipeline_doctor.tasks.synthesis.algebra.interpreter import FrameLookup, Interpreter
from pipeline_doctor.tasks.synthesis.algebra.steps import Schema
from pipeline_doctor.tasks.synthesis.plan import Plan, Rule, StagePlan, Variant


class PlanEvaluation:
    def __init__(
        self, plan: Plan, schemas: Mapping[str, Schema], sources: Mapping[str, Frame], texts: TextPool
    ) -> None:
        self._stages = {stage.id: stage for stage in plan.stages}
        self._schemas = schemas
        self._stage_ids = {rule: stage.id for stage, rule in plan.iterate_rules()}
        self._readers: dict[str, list[str]] = {name: [] for name in schemas}
        self._interpreter = Interpreter(texts)
        self.frames = dict(sources)
        """Every source, and every stage's output under the plan itself."""
        for stage in plan.stages:
            self.frames[stage.id] = self._run_stage(stage.id, {}, self.frames.__getitem__)
            for name in stage.inputs:
                self._readers[name].append(stage.id)
        self._interpreter.is_recording = False

    def _run_stage(self, stage_id: str, variant: Variant, get_frame: FrameLookup) -> Frame:
        stage = self._stages[stage_id]
        frame = self._interpreter.run_steps(get_frame(stage.main_input), stage.list_steps(variant), get_frame)
        return {name: frame[name] for name in self._schemas[stage_id]}

    def _list_affected_stages(self, variant: Mapping[Rule, object]) -> dict[str, None]:
        """Nearest first."""
        queue = list(dict.fromkeys(self._stage_ids[rule] for rule in variant))
        for stage_id in queue:
            queue += [reader for reader in self._readers[stage_id] if reader not in queue]
        return dict.fromkeys(queue)

    def run_variant(self, variant: Variant) -> FrameLookup:
        """Frames are computed on demand. A variant that lacks a needed column raises KeyError."""
        affected = self._list_affected_stages(variant)

        @cache
        def get_frame(name: str) -> Frame:
            return self._run_stage(name, variant, get_frame) if name in affected else self.frames[name]

        return get_frame

    def iterate_changed_outputs(self, variant: Variant) -> Iterator[tuple[str, Frame]]:
        """The name and content of each published table that `variant` changes."""
        get_frame = self.run_variant(variant)
        for name in self._list_affected_stages(variant):
            if self._stages[name].is_published and are_frames_distinct(get_frame(name), self.frames[name]):
                yield name, get_frame(name)

    def changes_outputs(self, variant: Variant) -> bool:
        return any(self.iterate_changed_outputs(variant))

    def run_first_rules(self, stage: StagePlan, rule_count: int) -> Frame:
        steps = [step for rule in stage.rules[:rule_count] for step in rule.steps]
        return self._interpreter.run_steps(self.frames[stage.main_input], steps, self.frames.__getitem__)
