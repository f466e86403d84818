"""Derives the pipeline model and its documents from a plan."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping

from pipeline_doctor.pipelines.manifest import Contract, Source, TableDoc
from pipeline_doctor.pipelines.model import Pipeline, Stage
from pipeline_doctor.tasks.evidence.documents import describe_tables
from pipeline_doctor.tasks.synthesis.algebra.steps import Schema
from pipeline_doctor.tasks.synthesis.plan import Plan, Rule, StagePlan, render_stage
from pipeline_doctor.tasks.synthesis.prose import join_words

MAX_NOT_NULL_COLUMNS = 2
# Characters that a prompt adds: the ticket, grading text and headings; for each table; for each column.
PROMPT_OVERHEAD, TABLE_OVERHEAD, COLUMN_OVERHEAD = 650, 55, 8


def build_pipeline(plan: Plan, schemas: Mapping[str, Schema], *, brief: bool) -> Pipeline:
    """The fault-free pipeline. `brief` leaves out descriptions that the names and the data make obvious."""
    inputs = {name for stage in plan.stages for name in stage.inputs}
    descriptions = {name: source.description for name, source in plan.sources.items()}
    descriptions.update(source.partition for source in plan.sources.values() if source.partition)
    sources = {
        name: Source(description=description, columns=_describe_columns(schemas[name], brief=brief))
        for name, description in descriptions.items()
        if name in inputs
    }
    stages = tuple(
        Stage(stage.id, stage.engine, stage.inputs, render_stage(stage, schemas, {}), _build_contract(stage, schemas))
        for stage in plan.stages
    )
    return Pipeline(
        name=plan.domain.name,
        description=f"Reporting for {plan.domain.organization}.",
        sources=sources,
        stages=stages,
        outputs={stage.id: _describe_output(plan, stage, schemas) for stage in plan.stages if stage.is_published},
    )


def _describe_columns(schema: Schema, *, brief: bool) -> dict[str, str]:
    return {
        name: column.description
        for name, column in schema.items()
        if not (brief and column.role == "key") and column.description
    }


def _build_contract(stage: StagePlan, schemas: Mapping[str, Schema]) -> Contract:
    added = [column for name, column in schemas[stage.id].items() if name not in schemas[stage.main_input]]
    not_null = [column.name for column in added if not column.nullable]
    return Contract(unique=list(stage.grain), not_null=not_null[:MAX_NOT_NULL_COLUMNS])


def _describe_output(plan: Plan, stage: StagePlan, schemas: Mapping[str, Schema]) -> TableDoc:
    schema = schemas[stage.id]
    carried = [name for name in schema if name in plan.sources[stage.entity.table].columns]
    description = f"One row for each {join_words(schema[name] for name in stage.grain)}."
    if others := [name for name in carried if name not in stage.grain]:
        description += f" It carries {join_words(others)}."
    added = {name: column for name, column in schema.items() if name not in carried}
    return TableDoc(description=description, columns=_describe_columns(added, brief=False))


def describe_rules(plan: Plan, stated_rules: Container[Rule]) -> dict[tuple[str, ...], str]:
    """The stage ids of each unbranched run of stages, and the text of its rules in order."""
    texts = {}
    for stages in _iterate_runs(plan):
        sentences = [f"- {rule.sentence}" for stage in stages for rule in stage.rules if rule in stated_rules]
        heading = (
            f"From `{stages[0].main_input}` to `{stages[-1].id}`{', in this order' if len(sentences) > 1 else ''}:"
        )
        texts[tuple(stage.id for stage in stages)] = "\n".join([heading, *sentences]) if sentences else ""
    return texts


def _iterate_runs(plan: Plan) -> Iterator[list[StagePlan]]:
    reader_counts = Counter(name for stage in plan.stages for name in stage.inputs)
    run: list[StagePlan] = []
    for stage in plan.stages:
        run.append(stage)
        if stage.is_published or reader_counts[stage.id] > 1:
            yield run
            run = []


def describe_each_table(pipeline: Pipeline, rule_texts: Mapping[tuple[str, ...], str]) -> dict[str, str]:
    """What `read_stages` shows beside each source and stage."""
    texts = {name: describe_tables({name: doc}) for name, doc in (*pipeline.sources.items(), *pipeline.outputs.items())}
    for stage_ids, text in rule_texts.items():
        for stage_id in stage_ids:
            texts[stage_id] = "\n".join(filter(None, [texts.get(stage_id), text]))
    return texts


def estimate_prompt_length(plan: Plan, pipeline: Pipeline) -> int:
    """An upper estimate of the characters of a first prompt with brief documents and no notices."""
    rules = describe_rules(plan, {rule for _, rule in plan.iterate_rules()})
    schemas = plan.infer_schemas()
    texts = [
        describe_tables(pipeline.sources),
        describe_tables(pipeline.outputs),
        pipeline.description,
        *rules.values(),
    ]
    texts += [stage.code + " ".join([stage.id, *stage.inputs]) for stage in pipeline.stages]
    tables = [*pipeline.sources, *(stage.id for stage in pipeline.stages)]
    schema_length = sum(len(name) + COLUMN_OVERHEAD for table in tables for name in schemas[table])
    return sum(map(len, texts)) + schema_length + TABLE_OVERHEAD * len(tables) + PROMPT_OVERHEAD
