"""Decides which rules the documents state, and injects faults whose rivals the evidence and the hidden data settle."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from pipeline_doctor.faults.registry import FaultKind, get_fault_kinds
from pipeline_doctor.faults.sites import FaultSites
from pipeline_doctor.graders.repair import MAX_FAULTS_PER_STAGE
from pipeline_doctor.tasks.errors import CandidateRejectedError
from pipeline_doctor.tasks.repair.validator import FaultValidator
from pipeline_doctor.tasks.synthesis.algebra.frames import are_frames_distinct
from pipeline_doctor.tasks.synthesis.algebra.steps import Step, apply_to_schema
from pipeline_doctor.tasks.synthesis.candidate import Candidate
from pipeline_doctor.tasks.synthesis.plan import Rule, StagePlan, Variant
from pipeline_doctor.tasks.synthesis.rivals import (
    can_be_omitted,
    is_undone_by_shortcut,
    iterate_undetected_rivals,
    list_rivals,
)
from pipeline_doctor.tasks.task import InjectedFault
from pipeline_doctor.tasks.tiers import TierConfig

UNSTATED_RULE_RATES = {"rules": 0.06, "reference": 0.35, "totals": 0.3}
MAX_UNSTATED_FAULTS = {"rules": 0, "reference": 4, "totals": 2}
MAX_IDIOM_TRIALS = 4
MIN_IDIOM_LENGTH_RATIO = 0.7
"""A rewrite that removes more of a stage leaves a visible gap."""


@dataclass(frozen=True, kw_only=True)
class PlanFault:
    """Either `rule` with other `steps`, or a whole stage with other `code`."""

    description: InjectedFault
    rule: Rule | None = None
    steps: Sequence[Step] = ()
    code: str = ""


def get_variant(faults: Sequence[PlanFault]) -> Variant:
    return {fault.rule: fault.steps for fault in faults if fault.rule}


def create_drift_faults(candidate: Candidate) -> list[PlanFault]:
    """Raises `CandidateRejectedError` unless every rival of each correction fails on visible and hidden rows."""
    faults = []
    for stage, rule in candidate.plan.iterate_rules():
        if rule in candidate.drift_rules:
            variants = ({rule: steps} for steps in ((), *list_rivals(rule)))
            if not all(
                candidate.changes_visible_outputs(item) and candidate.fails_hidden_grading(item) for item in variants
            ):
                raise CandidateRejectedError(f"the data does not settle the scope of drift {rule.operator_id!r}")
            summary = f"A software release corrupted some source rows: {rule.operator_id.replace('_', ' ')}."
            description = InjectedFault(kind=rule.operator_id, family=rule.family, stage_id=stage.id, summary=summary)
            faults.append(PlanFault(description=description, rule=rule))
    return faults


def choose_stated_rules(candidate: Candidate, tier: TierConfig, random: Random) -> set[Rule]:
    """A rule is stated only if hidden grading fails all its rivals. The others live in the code alone."""
    rate = 0.0 if tier.max_prompt_length else UNSTATED_RULE_RATES[candidate.evidence_kind]
    rules = [rule for _, rule in candidate.plan.iterate_rules() if rule.sentence and random.random() >= rate]
    return {rule for rule in rules if not any(iterate_undetected_rivals(rule, candidate.checked_batches[1:]))}


class FaultSelector:
    def __init__(
        self, candidate: Candidate, validator: FaultValidator, tier: TierConfig, stated_rules: set[Rule], random: Random
    ) -> None:
        self._candidate = candidate
        self._validator = validator
        self._tier = tier
        self._stated_rules = stated_rules
        self._random = random
        self._faults: list[PlanFault] = []

    def select_faults(self, count: int, drift_faults: Sequence[PlanFault]) -> list[PlanFault]:
        """`count` faults in pipeline order, `drift_faults` among them. Raises `CandidateRejectedError`."""
        plan = self._candidate.plan
        self._faults = list(drift_faults)
        weights = {self._iterate_wrong_options: 5.0, self._iterate_missing_rules: 2.5, self._iterate_idioms: 2.5}
        while len(self._faults) < count:
            finders = sorted(weights, key=lambda finder: self._random.expovariate(weights[finder]))
            fault = None
            if self._candidate.evidence_kind != "rules" and not self._count_unstated_faults():
                fault = self._find_fault(finders, lambda rule: rule not in self._stated_rules)
            if not (fault := fault or self._find_fault(finders, lambda rule: True)):
                raise CandidateRejectedError(f"no fair fault is left for fault {len(self._faults) + 1} of {count}")
            self._faults.append(fault)
        positions = {rule: index for index, (_, rule) in enumerate(plan.iterate_rules())}
        first_rules = {stage.id: stage.rules[0] for stage in plan.stages}
        return sorted(self._faults, key=lambda item: positions[item.rule or first_rules[item.description.stage_id]])

    def _find_fault(
        self, finders: Sequence[Callable[[StagePlan, list[Rule]], Iterator[PlanFault]]], accepts: Callable[[Rule], bool]
    ) -> PlanFault | None:
        """Stages are tried in uniformly random order, so that a stage's length or content does not predict a fault."""
        stages = self._candidate.plan.stages
        for finder in finders:
            for stage in self._random.sample(stages, len(stages)):
                present = [fault for fault in self._faults if fault.description.stage_id == stage.id]
                if len(present) == MAX_FAULTS_PER_STAGE or any(fault.code for fault in present):
                    continue
                rules = [rule for rule in stage.rules if rule not in get_variant(present) and accepts(rule)]
                for fault in finder(stage, self._random.sample(rules, len(rules))):
                    if all(self._are_independent(fault, other) for other in present):
                        return fault
        return None

    def _allows_family(self, family: str) -> bool:
        return not self._tier.fault_families or family in self._tier.fault_families

    def _count_unstated_faults(self) -> int:
        return sum(bool(rule.sentence) and rule not in self._stated_rules for rule in get_variant(self._faults))

    def _is_provable(self, rule: Rule, steps: Sequence[Step]) -> bool:
        """Whether `steps`, in place of `rule`, show on the visible batch and leave the agent a decidable repair."""
        candidate = self._candidate
        if not (self._allows_family(rule.family) and candidate.changes_visible_outputs({rule: steps})):
            return False
        if rule not in self._stated_rules:
            if self._count_unstated_faults() >= MAX_UNSTATED_FAULTS[candidate.evidence_kind]:
                return False
            variants = [{rule: rival} for rival in list_rivals(rule)]
            if not candidate.contradicts_reference_run({rule: steps}) or any(
                candidate.contradicts_reference_run(item) != candidate.fails_hidden_grading(item) for item in variants
            ):
                return False
        return candidate.fails_hidden_grading({rule: steps})

    def _iterate_wrong_options(self, stage: StagePlan, rules: list[Rule]) -> Iterator[PlanFault]:
        for rule in rules:
            if rule.option_rivals and self._is_provable(rule, steps := self._random.choice(rule.option_rivals)):
                yield _create_fault(stage, rule, steps, "wrong", "The code did not follow this rule")

    def _iterate_missing_rules(self, stage: StagePlan, rules: list[Rule]) -> Iterator[PlanFault]:
        candidate = self._candidate
        # A stage is named after its last rule, so the name would point at that gap.
        naming_rule = [rule for rule in stage.rules if rule not in candidate.drift_rules][-1]
        for rule in (rule for rule in rules if rule is not naming_rule):
            earlier_steps = [step for other in stage.rules[: stage.rules.index(rule)] for step in other.steps]
            schema = apply_to_schema(candidate.schemas[stage.main_input], earlier_steps)
            is_specified = rule in self._stated_rules or (rule.is_inferable and candidate.evidence_kind == "reference")
            if not (is_specified and can_be_omitted(rule, schema) and self._is_provable(rule, ())):
                continue
            if not is_undone_by_shortcut(rule, schema) and self._is_position_settled(stage, rule):
                yield _create_fault(stage, rule, (), "missing", "The code left out this rule")

    def _is_position_settled(self, stage: StagePlan, rule: Rule) -> bool:
        """Whether applying `rule` one position earlier or later passes hidden grading just when the evidence allows."""
        candidate = self._candidate
        stages = {item.id: item for item in candidate.plan.stages}
        before = stages[stage.main_input].rules[-1:] if stage.main_input in stages else []
        index = stage.rules.index(rule)
        after = [item.rules[0] for item in stages.values() if item.main_input == stage.id]
        neighbours = [(other, True) for other in (stage.rules[index - 1 : index] if index else before)]
        neighbours += [(other, False) for other in stage.rules[index + 1 : index + 2] or after]
        for other, is_earlier in neighbours:
            variant = {rule: (), other: [*rule.steps, *other.steps] if is_earlier else [*other.steps, *rule.steps]}
            try:
                fails = candidate.fails_hidden_grading(variant)
            except KeyError:
                continue  # In that order the code would not run.
            if rule in self._stated_rules and other in self._stated_rules:
                if not fails and candidate.changes_visible_outputs(variant):
                    return False
            elif fails != candidate.contradicts_reference_run(variant):
                return False
        return True

    def _iterate_idioms(self, stage: StagePlan, rules: list[Rule]) -> Iterator[PlanFault]:
        """A rewrite can touch any line, so every rule of the stage must be stated."""
        if len(rules) < len(stage.rules) or not self._stated_rules.issuperset(rules):
            return
        pipeline, validator = self._candidate.pipeline, self._validator
        sites = FaultSites(replace(pipeline, stages=(pipeline.get_stage(stage.id),)), {})
        kinds = [kind for kind in get_fault_kinds().values() if self._allows_idiom(kind, stage)]
        found = (sites.find_faults(kind, self._random) for kind in self._random.sample(kinds, len(kinds)))
        for _, faults in zip(range(MAX_IDIOM_TRIALS), filter(None, found), strict=False):
            fault = self._random.choice(faults)
            if len(fault.faulty_code) < MIN_IDIOM_LENGTH_RATIO * len(fault.repaired_code):
                continue
            if validator.is_valid_fault(fault) and (
                self._tier.detailed_ticket or not validator.find_failing_stages([fault])
            ):
                kind = fault.kind
                description = InjectedFault(kind=kind.name, family=kind.family, stage_id=stage.id, summary=kind.summary)
                yield PlanFault(description=description, code=fault.faulty_code)

    def _allows_idiom(self, kind: FaultKind, stage: StagePlan) -> bool:
        is_available = not kind.held_out or self._candidate.plan.domain.split == "test"
        is_new = all(fault.description.kind != kind.name for fault in self._faults)
        return kind.target == stage.engine and is_available and is_new and self._allows_family(kind.family)

    def _are_independent(self, fault: PlanFault, other: PlanFault) -> bool:
        """Whether, of two faults in one stage, repairing either alone changes the stage's hidden output."""
        stage_id = fault.description.stage_id
        batch = self._candidate.checked_batches[1]
        both = batch.run_variant(get_variant([fault, other]))(stage_id)
        frames = (batch.run_variant(get_variant([item]))(stage_id) for item in (fault, other))
        return all(are_frames_distinct(both, frame) for frame in frames) and are_frames_distinct(
            both, batch.frames[stage_id]
        )


def _create_fault(stage: StagePlan, rule: Rule, steps: Sequence[Step], prefix: str, summary: str) -> PlanFault:
    description = InjectedFault(
        kind=f"{prefix}_{rule.operator_id}",
        family=rule.family,
        stage_id=stage.id,
        summary=f"{summary}: {rule.sentence}",
    )
    return PlanFault(description=description, rule=rule, steps=steps)
