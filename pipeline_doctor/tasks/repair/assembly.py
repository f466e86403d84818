"""Derives the ticket, documents, evidence and batches of a task from validated faults."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from pipeline_doctor.faults.sites import Fault
from pipeline_doctor.graders.assessment import VISIBLE_BATCH
from pipeline_doctor.graders.repair import RepairBatch
from pipeline_doctor.pipelines.model import Pipeline, replace_stage_code
from pipeline_doctor.schemas import RULES_TITLE
from pipeline_doctor.tasks.errors import CandidateRejectedError
from pipeline_doctor.tasks.evidence.alerts import generate_alerts
from pipeline_doctor.tasks.evidence.documents import build_documents
from pipeline_doctor.tasks.evidence.ticket import build_ticket
from pipeline_doctor.tasks.repair.task_builder import TaskMetadata, build_repair_task
from pipeline_doctor.tasks.repair.validator import FaultValidator
from pipeline_doctor.tasks.task import InjectedFault, Task
from pipeline_doctor.tasks.tiers import TierConfig

STATED_RULE_PROBABILITY = 0.7
UNSTATED_RULES_NOTE = (
    "Each rule states the general case. The code may add a cap, a minimum, an allowance or an exception for a special "
    "case that no rule mentions. Such an addition is intended."
)
"""One note for all rules, because a note on a single rule would mark the code that needs no review."""


def assemble_task(
    metadata: TaskMetadata,
    tier: TierConfig,
    validator: FaultValidator,
    faults: Sequence[Fault],
    random: Random,
    *,
    announced_drifts: Sequence[Fault],
    is_false_alarm: bool = False,
) -> Task:
    """Return the task with `faults` injected, or raise `CandidateRejectedError`.

    Each of `announced_drifts` has a notice, which is a decoy unless the drift is in `faults`.
    If `is_false_alarm`, `faults` affect only the figures that the ticket's reporter expects, and none is injected.
    """
    pipeline = validator.pipeline
    if not (incorrect_outputs := validator.measure_impact(faults).incorrect_outputs):
        kind_names = [fault.kind.name for fault in faults]
        raise CandidateRejectedError(f"faults {kind_names} together change no published table of {pipeline.name!r}")
    reported_name = random.choice(sorted(incorrect_outputs))
    actual = validator.get_table(validator.plan_nodes(VISIBLE_BATCH, faults)[reported_name])
    expected = validator.get_expected_table(VISIBLE_BATCH, reported_name)
    if is_false_alarm and actual is not None:
        actual, expected = expected, actual
        faults = ()
    validator.check_reference_repair(faults)

    alerts = _sample_alerts(validator, faults, tier, random)
    evidence = validator.evidence.materialize_tables(pipeline, validator.get_table)
    has_rule_markers = any(stage.rule_by_line for stage in pipeline.stages)
    if evidence.kind != "rules" and has_rule_markers:
        pipeline = _omit_rules(pipeline, faults, random)
    named_stage_id = faults[0].stage_id if tier.detailed_ticket and len(faults) == 1 else None
    ticket = build_ticket(
        reported_name, actual, expected, random, detailed=tier.detailed_ticket, first_wrong_stage_id=named_stage_id
    )
    notices = [drift.evidence for drift in random.sample(announced_drifts, len(announced_drifts))]

    documents = build_documents(pipeline, evidence=evidence, notices=notices, alerts=alerts)
    if RULES_TITLE in documents and has_rule_markers:
        documents[RULES_TITLE] = f"{UNSTATED_RULES_NOTE}\n{documents[RULES_TITLE]}"
    return build_repair_task(
        metadata,
        pipeline_name=pipeline.name,
        stages=replace_stage_code(pipeline.stages, {fault.stage_id: fault.faulty_code for fault in faults}),
        outputs=tuple(pipeline.outputs),
        faults=[_describe_fault(fault) for fault in faults],
        stage_variants={
            fault.stage_id: {frozenset([index]): fault.repaired_code} for index, fault in enumerate(faults)
        },
        batches=[_build_batch(validator, batch_index, faults) for batch_index in validator.batch_indexes],
        limits=validator.limits,
        ticket=ticket,
        documents=documents,
        evidence=evidence,
    )


def _describe_fault(fault: Fault) -> InjectedFault:
    summary = f"Drift in `{fault.source}`: {fault.kind.summary}" if fault.drift else fault.kind.summary
    return InjectedFault(kind=fault.kind.name, family=fault.kind.family, stage_id=fault.stage_id, summary=summary)


def _build_batch(validator: FaultValidator, batch_index: int, faults: Sequence[Fault]) -> RepairBatch:
    """Hidden batches determine partial credit, so they keep every stage's expected output."""
    pipeline = validator.pipeline
    names = pipeline.outputs if batch_index == VISIBLE_BATCH else [stage.id for stage in pipeline.stages]
    return RepairBatch(
        sources=validator.get_sources(batch_index, faults),
        expected_tables={name: validator.get_expected_table(batch_index, name) for name in names},
        fingerprints=validator.compute_fingerprints(batch_index, faults),
    )


def _sample_alerts(validator: FaultValidator, faults: Sequence[Fault], tier: TierConfig, random: Random) -> list[str]:
    """Without a detailed ticket, only alerts that are also true of the fault-free pipeline are shown."""
    alerts = _list_alerts(validator, faults)
    if not tier.detailed_ticket:
        healthy_alerts = _list_alerts(validator, ())
        alerts = [alert for alert in alerts if alert in healthy_alerts]
    return random.sample(alerts, min(tier.alert_count, len(alerts)))


def _list_alerts(validator: FaultValidator, faults: Sequence[Fault]) -> list[str]:
    nodes = validator.plan_nodes(VISIBLE_BATCH, faults)
    results = {name: validator.runner.get_result(node) for name, node in nodes.items()}
    row_counts = {name: result.row_count for name, result in results.items() if not result.error}
    return generate_alerts(validator.pipeline, validator.get_sources(VISIBLE_BATCH, faults), row_counts)


def _omit_rules(pipeline: Pipeline, faults: Sequence[Fault], random: Random) -> Pipeline:
    """Remove the rules that `faults` break, and random others so that an omission does not reveal a fault."""
    broken_rules = {fault.evidence for fault in faults}
    stated_rules = {
        name: text
        for name, text in pipeline.rules.items()
        if random.random() < STATED_RULE_PROBABILITY and text not in broken_rules
    }
    return replace(pipeline, rules=stated_rules)
