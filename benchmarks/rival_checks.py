"""Checks the fairness rules on a finished synthesised task, by running rivals as code in the sandbox."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from random import Random

from pipeline_doctor.faults.mutations import Mutation, list_mutations
from pipeline_doctor.graders.comparison import are_tables_equal
from pipeline_doctor.pipelines.model import find_downstream, replace_stage_code
from pipeline_doctor.sandbox.graph import SourceNode, build_graph
from pipeline_doctor.sandbox.runner import SandboxRunner
from pipeline_doctor.tasks.synthesis.builder import Synthesis
from pipeline_doctor.tasks.synthesis.plan import render_stage
from pipeline_doctor.tasks.synthesis.rivals import list_rivals


@dataclass(frozen=True, kw_only=True)
class RivalOutcome:
    origin: str
    """`plan` for a rival of a faulty rule, or what a text mutation changed in a stage whose rules are all stated."""
    agrees_with_evidence: bool
    solves: bool
    changed_line: str


def check_rivals(synthesis: Synthesis, random: Random, *, rival_count: int, mutation_count: int) -> list[RivalOutcome]:
    """Try up to `rival_count` rivals of each faulty rule, and `mutation_count` text mutations."""
    candidate = synthesis.candidate
    stages = {stage.id: stage for stage in candidate.plan.stages}
    outcomes = []
    with SandboxRunner(synthesis.task.limits) as runner:
        for fault in (fault for fault in synthesis.faults if fault.rule):
            stage = stages[fault.description.stage_id]
            rivals = list_rivals(fault.rule)
            for steps in random.sample(rivals, min(rival_count, len(rivals))):
                code = {stage.id: render_stage(stage, candidate.schemas, {fault.rule: steps})}
                is_inferred = bool(fault.rule.sentence) and fault.rule not in synthesis.stated_rules
                agrees = is_inferred and _agrees_with_reference_run(synthesis, runner, code)
                outcomes.append(_try_rival(synthesis, runner, "plan", code, agrees_with_evidence=agrees))
        mutations = [
            (_classify_mutation(stage.code, mutation), {stage.id: mutation.code})
            for stage in candidate.pipeline.stages
            if synthesis.stated_rules.issuperset(stages[stage.id].rules)
            for mutation in list_mutations(stage.code, stage.engine)
        ]
        for origin, code in random.sample(mutations, min(mutation_count, len(mutations))):
            outcomes.append(_try_rival(synthesis, runner, origin, code, agrees_with_evidence=False))
    return outcomes


def _classify_mutation(code: str, mutation: Mutation) -> str:
    if mutation.old_text in ("<", "<=", ">", ">="):
        return "comparison"
    is_compared = code[: mutation.edit.start].rstrip(" \"'").endswith(("<", ">", "<=", ">=", "==", "<>", "!="))
    return "compared constant or date" if is_compared else "other constant"


def _try_rival(
    synthesis: Synthesis, runner: SandboxRunner, origin: str, code: Mapping[str, str], *, agrees_with_evidence: bool
) -> RivalOutcome:
    solves = all(
        table is not None and are_tables_equal(table, batch.expected_tables[name])
        for batch in synthesis.task.grader.batches[::-1]
        for name, table in _iterate_outputs(synthesis, runner, code, batch.sources)
    )
    ((stage_id, text),) = code.items()
    original_lines = synthesis.candidate.pipeline.get_stage(stage_id).code.splitlines()
    changed_line = next((line.strip() for line in text.splitlines() if line not in original_lines), "")
    return RivalOutcome(
        origin=origin, agrees_with_evidence=agrees_with_evidence, solves=solves, changed_line=changed_line
    )


def _agrees_with_reference_run(synthesis: Synthesis, runner: SandboxRunner, code: Mapping[str, str]) -> bool:
    evidence = synthesis.task.evidence
    return not any(
        evidence.contradicts_table(table, evidence.published_tables[name])
        for name, table in _iterate_outputs(synthesis, runner, code, evidence.sources)
    )


def _iterate_outputs(
    synthesis: Synthesis, runner: SandboxRunner, code: Mapping[str, str], sources: Mapping[str, SourceNode]
) -> Iterator[tuple[str, object]]:
    """The published tables below `code`, in an otherwise repaired pipeline."""
    pipeline = synthesis.candidate.pipeline
    nodes = build_graph(replace_stage_code(pipeline.stages, code), sources, check_contracts=False)
    affected = find_downstream(pipeline.stages, code)
    return ((name, runner.fetch_table(nodes[name])) for name in pipeline.outputs if name in affected)
