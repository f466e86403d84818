"""Rivals are nearby readings of a rule. A task is fair only if the data tells each of them from the rule itself."""

from collections.abc import Iterator, Sequence

from pipeline_doctor.tasks.synthesis.algebra.expressions import Constant, walk_expression
from pipeline_doctor.tasks.synthesis.algebra.mutations import list_mutations
from pipeline_doctor.tasks.synthesis.algebra.steps import (
    Aggregate,
    Filter,
    Schema,
    Step,
    apply_to_schema,
    drop_temporary,
    get_read_names,
    list_expressions,
    list_other_inputs,
)
from pipeline_doctor.tasks.synthesis.evaluation import PlanEvaluation
from pipeline_doctor.tasks.synthesis.plan import Rule


def list_rivals(rule: Rule) -> list[Sequence[Step]]:
    """Every other choice of one option, and every comparison or boundary constant moved by one unit."""
    return [*rule.option_rivals, *list_mutations(rule.steps)]


def iterate_undetected_rivals(rule: Rule, batches: Sequence[PlanEvaluation]) -> Iterator[Sequence[Step]]:
    """The rivals that change no published table on any of `batches`."""
    for steps in list_rivals(rule):
        if not any(batch.changes_outputs({rule: steps}) for batch in batches):
            yield steps


def can_be_omitted(rule: Rule, input_schema: Schema) -> bool:
    """Whether the code still runs without `rule`, and no unused input or missing column points at the gap."""
    if list_other_inputs(rule.steps) or any(isinstance(step, Aggregate) for step in rule.steps):
        return False
    output_schema = drop_temporary(apply_to_schema(input_schema, rule.steps))
    types = {name: column.type for name, column in drop_temporary(input_schema).items()}
    return {name: column.type for name, column in output_schema.items()} == types


def is_undone_by_shortcut(rule: Rule, input_schema: Schema) -> bool:
    """Whether blindly dropping nulls, or filling them with 0, might do what `rule` does."""
    if not any(input_schema[name].nullable for name in get_read_names(rule.steps) & input_schema.keys()):
        return False
    nodes = (node for step in rule.steps for root in list_expressions(step) for node in walk_expression(root))
    has_zero = any(isinstance(node, Constant) and node.value == 0 for node in nodes)
    return has_zero or any(isinstance(step, Filter) for step in rule.steps)
