"""Checks of one operator. `python -m tests.tasks.synthesis.conformance [--show] [-n PLANS] ID...` prints a report."""

import argparse
import itertools
from collections import Counter
from dataclasses import replace
from random import Random

from pipeline_doctor.graders.comparison import are_tables_equal
from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.sandbox.graph import create_source_node, create_stage_node
from pipeline_doctor.sandbox.runner import SandboxRunner
from pipeline_doctor.tasks.repair.column_cases import find_hidden_only_case
from pipeline_doctor.tasks.synthesis.algebra.frames import TextPool, count_rows
from pipeline_doctor.tasks.synthesis.algebra.grouping import encode_groups
from pipeline_doctor.tasks.synthesis.domains import load_domains
from pipeline_doctor.tasks.synthesis.evaluation import PlanEvaluation
from pipeline_doctor.tasks.synthesis.operators.registry import get_operators
from pipeline_doctor.tasks.synthesis.plan import render_stage
from pipeline_doctor.tasks.synthesis.planner import PlanningError, PlanSettings, is_expressible, sample_plan
from pipeline_doctor.tasks.synthesis.rivals import iterate_undetected_rivals
from pipeline_doctor.tasks.synthesis.sources import BatchGenerator

LAYOUTS = [
    ("pandas", {"pandas_layout": "stepwise"}),
    ("pandas", {"pandas_layout": "chain", "template_index": 1}),
    ("pandas", {"pandas_layout": "functions"}),
    ("sql", {"sql_layout": "ctes", "template_index": 0}),
    ("sql", {"sql_layout": "subqueries", "template_index": 1}),
]


def iterate_uses(operator_id, max_attempts=400):
    """Yield a plan, a stage of it and a rule of that stage, for seeded plans that use the operator."""
    random = Random(operator_id)
    for _ in range(max_attempts):
        settings = PlanSettings(stage_count=random.randint(4, 7), preferred_operators=[operator_id])
        try:
            plan = sample_plan(random.choice(list(load_domains().values())), settings, random)
        except PlanningError:
            continue
        uses = [(plan, stage, rule) for stage, rule in plan.iterate_rules() if rule.operator_id == operator_id]
        yield from uses[:1]


def evaluate_batch(plan, texts, seed):
    generator = BatchGenerator(plan.sources, period=plan.period, texts=texts, seed=seed, row_count=1_000)
    return PlanEvaluation(plan, plan.infer_schemas(), generator.deliver_sources(), texts)


def find_disagreements(runner, plan, stage, variant, batch, texts):
    """Yield a message for each rendering of the stage whose output differs from the interpreter's."""
    schemas = plan.infer_schemas()
    expected = texts.to_arrow(batch.run_variant(variant)(stage.id), schemas[stage.id].values())
    tables = {name: texts.to_arrow(batch.frames[name], schemas[name].values()) for name in stage.inputs}
    inputs = {name: create_source_node(table[::-1]) for name, table in tables.items()}
    for engine, style in LAYOUTS:
        if is_expressible(stage.list_steps(variant), engine):
            code = render_stage(replace(stage, engine=engine, style=replace(stage.style, **style)), schemas, variant)
            node = create_stage_node(Stage(stage.id, engine, stage.inputs, code), inputs)
            result = runner.get_result(node)
            if result.error or result.printed or not are_tables_equal(runner.fetch_table(node), expected):
                yield f"{result.error or result.printed or 'differs from the interpreter'}\n{code}"


def find_metadata_errors(plan, stage, batch, texts):
    """Yield a message for each declared property of the stage's output that its data contradicts."""
    frame = batch.frames[stage.id]
    if not count_rows(frame):
        yield f"{stage.id} is empty"
    elif encode_groups([frame[name] for name in stage.grain], count_rows(frame)).max() + 1 != count_rows(frame):
        yield f"grain {stage.grain} of {stage.id} is not unique"
    for name, column in plan.infer_schemas()[stage.id].items():
        values = frame[name][frame[name] == frame[name]]
        if not column.nullable and len(values) < len(frame[name]):
            yield f"{name} has nulls but is not nullable"
        if column.type == "integer" and (values % 1).any():
            yield f"{name} is an integer column with fractions"
        if abs(values).max(initial=0) == float("inf"):
            yield f"{name} is infinite"


def report_operator(runner, operator_id, plan_count, show):
    problems = Counter()
    uses = list(itertools.islice(iterate_uses(operator_id), plan_count))
    for index, (plan, stage, rule) in enumerate(uses):
        texts = TextPool()
        batches = [evaluate_batch(plan, texts, 3 * index + offset) for offset in range(3)]
        schemas = plan.infer_schemas()
        code = render_stage(stage, schemas, {})
        problems.update(find_metadata_errors(plan, stage, batches[0], texts))
        if steps := next(iterate_undetected_rivals(rule, batches[1:]), None):
            lines = set(render_stage(stage, schemas, {rule: steps}).split("\n")) - set(code.split("\n"))
            problems["undetected rival"] += 1
            if problems["undetected rival"] <= 2:
                print(f"  undetected in {operator_id} {dict(rule.values)}: {' '.join(lines).strip()[:250]}")
        for name in plan.sources.keys() & {name for item in plan.stages for name in item.inputs}:
            visible, *hidden = (texts.to_arrow(batch.frames[name], schemas[name].values()) for batch in batches)
            if case := find_hidden_only_case(visible, hidden):
                problems[f"{name}: {case}"] += 1
        if index < 2:
            for variant in ({}, *({rule: steps} for steps in rule.option_rivals[-1:])):
                for message in itertools.islice(find_disagreements(runner, plan, stage, variant, batches[0], texts), 1):
                    problems["renderings disagree"] += 1
                    print(message)
            if show:
                print(f"--- {plan.domain.name}: {rule.sentence}\n{code}")
    print(f"{operator_id}: {len(uses)} plans, {dict(problems) or 'no problem'}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("operator_ids", nargs="*")
    parser.add_argument("-n", type=int, default=12, help="plans for each operator")
    parser.add_argument("--show", action="store_true", help="print sample sentences and code")
    arguments = parser.parse_args()
    with SandboxRunner() as sandbox_runner:
        for name in arguments.operator_ids or get_operators():
            report_operator(sandbox_runner, name, arguments.n, arguments.show)
