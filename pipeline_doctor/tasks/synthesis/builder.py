"""Builds a synthesised task, deterministically from its id, seed and salt."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from random import Random

from pipeline_doctor.errors import NoSuchTask
from pipeline_doctor.graders.assessment import VISIBLE_BATCH
from pipeline_doctor.graders.comparison import are_tables_equal
from pipeline_doctor.graders.repair import RepairBatch
from pipeline_doctor.pipelines.model import find_downstream, replace_stage_code
from pipeline_doctor.tasks.catalog import GeneratedTaskId
from pipeline_doctor.tasks.errors import CandidateRejectedError
from pipeline_doctor.tasks.evidence.alerts import generate_alerts
from pipeline_doctor.tasks.evidence.documents import build_documents
from pipeline_doctor.tasks.evidence.ticket import build_ticket
from pipeline_doctor.tasks.repair.task_builder import TaskMetadata, build_repair_task
from pipeline_doctor.tasks.repair.validator import FaultValidator
from pipeline_doctor.tasks.seeding import create_random
from pipeline_doctor.tasks.synthesis.algebra.frames import count_rows
from pipeline_doctor.tasks.synthesis.candidate import Candidate, RandomStreams, sample_tier_plan
from pipeline_doctor.tasks.synthesis.documents import describe_each_table, describe_rules, estimate_prompt_length
from pipeline_doctor.tasks.synthesis.fault_selection import (
    FaultSelector,
    PlanFault,
    choose_stated_rules,
    create_drift_faults,
    get_variant,
)
from pipeline_doctor.tasks.synthesis.plan import Rule, render_stage
from pipeline_doctor.tasks.synthesis.planner import PlanningError
from pipeline_doctor.tasks.task import Task
from pipeline_doctor.tasks.tiers import TierConfig, get_bounds

MAX_ATTEMPTS = 200
RULES_PREFACE = "The code may apply a few rules that these lists leave out. They are intended."
PARTIAL_RULES_PREFACE = "These lists leave out many rules, which only the reference run specifies."


@dataclass(frozen=True, kw_only=True)
class Synthesis:
    """A task, with what it was derived from."""

    task: Task
    candidate: Candidate
    stated_rules: set[Rule]
    faults: Sequence[PlanFault]


def build_synthesized_task(task_id: GeneratedTaskId, seed: int, salt: str, tier: TierConfig, row_count: int) -> Task:
    return synthesize_task(task_id, seed, salt, tier, row_count).task


def synthesize_task(task_id: GeneratedTaskId, seed: int, salt: str, tier: TierConfig, row_count: int) -> Synthesis:
    """Sample candidates until one is fair. Raises `NoSuchTask` after `MAX_ATTEMPTS`."""
    metadata = TaskMetadata(
        id=str(task_id), seed=seed, difficulty=task_id.difficulty, feedback="final", max_steps=tier.max_steps
    )
    random = create_random(salt, str(task_id), seed)
    is_false_alarm = random.random() < tier.false_alarm_rate
    evidence_kind = random.choice(tier.evidence_kinds)
    fault_count = random.randint(*get_bounds(tier.fault_count))
    drift_count = 0 if is_false_alarm else min(random.randint(*get_bounds(tier.drift_count)), fault_count)
    rejection_counts: Counter[str] = Counter()
    for attempt in range(MAX_ATTEMPTS):
        streams = create_streams(task_id, seed, salt, attempt)
        try:
            plan = sample_tier_plan(task_id.collection, tier, streams("plan"))
            candidate = Candidate(
                plan, tier, streams, evidence_kind=evidence_kind, drift_count=drift_count, row_count=row_count
            )
            return _build_task(metadata, tier, candidate, streams, fault_count, is_false_alarm=is_false_alarm)
        except (PlanningError, CandidateRejectedError) as error:
            rejection_counts[str(error)] += 1
    reason, _ = rejection_counts.most_common(1)[0]
    raise NoSuchTask(f"tier {task_id.difficulty!r} gave no task in {MAX_ATTEMPTS} attempts: {reason}")


def create_streams(task_id: GeneratedTaskId, seed: int, salt: str, attempt: int) -> RandomStreams:
    return lambda purpose: create_random(salt, str(task_id), seed, attempt, purpose)


def _build_task(
    metadata: TaskMetadata,
    tier: TierConfig,
    candidate: Candidate,
    streams: RandomStreams,
    fault_count: int,
    *,
    is_false_alarm: bool,
) -> Synthesis:
    """On a false alarm, the faults affect only the figures that the ticket's reporter expects."""
    pipeline = candidate.pipeline
    if tier.max_prompt_length and estimate_prompt_length(candidate.plan, pipeline) > tier.max_prompt_length:
        raise CandidateRejectedError(f"the prompt is over max_prompt_length={tier.max_prompt_length}")
    drift_faults = create_drift_faults(candidate)
    stated_rules = choose_stated_rules(candidate, tier, streams("rules"))
    random = streams("faults")
    with FaultValidator(candidate.create_sample(), random) as validator:
        faults = FaultSelector(candidate, validator, tier, stated_rules, random).select_faults(
            fault_count, drift_faults
        )
        _check_reference(candidate, validator)
        faulty_code = _render_faulty_stages(candidate, faults)
        random = streams("prose")
        ticket = _write_ticket(validator, tier, faulty_code, random, is_false_alarm=is_false_alarm)
        if is_false_alarm:
            faults, faulty_code = [], {}
        batches = [_build_batch(validator, index, list(faulty_code)) for index in validator.batch_indexes]
        evidence = candidate.evidence.materialize_tables(pipeline, validator.get_table)
    preface = RULES_PREFACE if evidence.kind == "rules" else PARTIAL_RULES_PREFACE
    rule_texts = describe_rules(candidate.plan, stated_rules)
    # Alerts describe the sources alone, so they say nothing about the code.
    alerts = generate_alerts(pipeline, batches[VISIBLE_BATCH].sources, {}) if tier.alert_count else []
    documents = build_documents(
        pipeline,
        evidence=evidence,
        notices=[release.notice for telemetry in candidate.telemetries for release in telemetry.releases],
        alerts=random.sample(alerts, min(tier.alert_count, len(alerts))),
        brief=tier.max_prompt_length is not None,
        rules_text="\n".join(filter(None, ["" if tier.max_prompt_length else preface, *rule_texts.values()])),
    )
    task = build_repair_task(
        metadata,
        pipeline_name=pipeline.name,
        stages=replace_stage_code(pipeline.stages, faulty_code),
        outputs=tuple(pipeline.outputs),
        faults=[fault.description for fault in faults],
        stage_variants={stage_id: _render_repairs(candidate, faults, stage_id) for stage_id in faulty_code},
        batches=batches,
        limits=validator.limits,
        ticket=ticket,
        documents=documents,
        table_documents=describe_each_table(pipeline, rule_texts),
        evidence=evidence,
    )
    return Synthesis(task=task, candidate=candidate, stated_rules=stated_rules, faults=faults)


def _check_reference(candidate: Candidate, validator: FaultValidator) -> None:
    """The rival checks hold only if the rendered code, run in the sandbox, gives what the interpreter gives."""
    frames = candidate.visible_batch.frames
    if empty := [name for name in candidate.pipeline.outputs if not count_rows(frames[name])]:
        raise CandidateRejectedError(f"published table {empty[0]!r} is empty")
    validator.check_healthy_pipeline()
    for name in candidate.pipeline.outputs:
        if not are_tables_equal(
            validator.get_expected_table(VISIBLE_BATCH, name), candidate.convert_frame(name, frames[name])
        ):
            raise CandidateRejectedError(f"the code of {name!r} disagrees with its plan")


def _render_faulty_stages(candidate: Candidate, faults: Sequence[PlanFault]) -> dict[str, str]:
    stages = {stage.id: stage for stage in candidate.plan.stages}
    return {
        fault.description.stage_id: fault.code
        or render_stage(stages[fault.description.stage_id], candidate.schemas, get_variant(faults))
        for fault in faults
    }


def _render_repairs(candidate: Candidate, faults: Sequence[PlanFault], stage_id: str) -> dict[frozenset[int], str]:
    """The stage's code for each non-empty set of its faults repaired, keyed by their indexes in `faults`."""
    indexes = [index for index, fault in enumerate(faults) if fault.description.stage_id == stage_id]
    repairs = {frozenset(indexes): candidate.pipeline.get_stage(stage_id).code}
    for repaired in (subset for size in range(1, len(indexes)) for subset in combinations(indexes, size)):
        remaining = [faults[index] for index in indexes if index not in repaired]
        repairs[frozenset(repaired)] = _render_faulty_stages(candidate, remaining)[stage_id]
    return repairs


def _write_ticket(
    validator: FaultValidator, tier: TierConfig, faulty_code: Mapping[str, str], random: Random, *, is_false_alarm: bool
) -> str:
    nodes = validator.plan_nodes(VISIBLE_BATCH, (), faulty_code)
    affected = sorted(find_downstream(validator.pipeline.stages, faulty_code) & validator.pipeline.outputs.keys())
    for name in random.sample(affected, len(affected)):
        actual = validator.get_table(nodes[name])
        expected = validator.get_expected_table(VISIBLE_BATCH, name)
        if actual is not None and are_tables_equal(actual, expected):
            continue
        if is_false_alarm:
            if actual is None:
                continue
            actual, expected = expected, actual
        names_stage = tier.detailed_ticket and get_bounds(tier.fault_count)[1] == 1
        stage_id = next(iter(faulty_code)) if names_stage else None
        return build_ticket(
            name, actual, expected, random, detailed=tier.detailed_ticket, first_wrong_stage_id=stage_id
        )
    raise CandidateRejectedError("the faults together change no published table")


def _build_batch(validator: FaultValidator, batch_index: int, faulty_stage_ids: Sequence[str]) -> RepairBatch:
    pipeline = validator.pipeline
    names = pipeline.outputs if batch_index == VISIBLE_BATCH else [stage.id for stage in pipeline.stages]
    nodes = validator.plan_nodes(batch_index, ())
    fingerprints = {name: validator.runner.compute_fingerprint(nodes[name]) for name in faulty_stage_ids}
    return RepairBatch(
        sources=validator.get_sources(batch_index, ()),
        expected_tables={name: validator.get_expected_table(batch_index, name) for name in names},
        fingerprints={name: value for name, value in fingerprints.items() if value},
    )
