"""Faults in conditions and row filters."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from pipeline_doctor.faults.pandas.code import Edits, PythonCode
from pipeline_doctor.faults.pandas.idioms import (
    find_row_filters,
    is_mask,
    perturb_number,
    remove_each_item,
    without_option,
)
from pipeline_doctor.faults.pandas.syntax import (
    get_argument,
    get_literal,
    get_name,
    get_number,
    get_receiver,
    get_string,
)
from pipeline_doctor.faults.registry import fault

_CALENDAR_PARTS = ("hour", "day", "weekday", "dayofweek", "day_of_week", "month", "quarter")
_TOGGLED_OPERATORS = {ast.Gt: ">=", ast.GtE: ">", ast.Lt: "<=", ast.LtE: "<"}
_TOGGLED_METHODS = {"gt": "ge", "ge": "gt", "lt": "le", "le": "lt"}


def _find_inequalities(code: PythonCode) -> Iterator[tuple[ast.expr, str, ast.expr]]:
    """Yield the left operand, the operator with strictness toggled, and the right operand of each inequality."""
    for comparison in code.find_nodes(ast.Compare):
        for operator, (left, right) in zip(
            comparison.ops, pairwise([comparison.left, *comparison.comparators]), strict=True
        ):
            if type(operator) in _TOGGLED_OPERATORS:
                yield left, _TOGGLED_OPERATORS[type(operator)], right


def _find_boolean_operations(code: PythonCode) -> Iterator[ast.BinOp | ast.BoolOp]:
    yield from (node for node in code.find_nodes(ast.BinOp) if isinstance(node.op, ast.BitAnd | ast.BitOr))
    yield from code.find_nodes(ast.BoolOp)


def _remove_each_operand(code: PythonCode, node: ast.expr) -> Iterator[Edits]:
    """Yield one rewrite per operand of `a & b` or `a and b and c`, removing that operand."""
    if isinstance(node, ast.BinOp):
        yield code.replace_with_child(node, node.left)
        if not (isinstance(node.left, ast.BinOp) and type(node.left.op) is type(node.op)):
            yield code.replace_with_child(node, node.right)
    elif isinstance(node, ast.BoolOp):
        yield code.delete_range(code.get_outer_span(node.values[0])[0], code.get_outer_span(node.values[1])[0])
        for previous, operand in pairwise(node.values):
            yield code.delete_range(code.get_outer_span(previous)[1], code.get_outer_span(operand)[1])


@fault("pandas", "filters", id="boundary_off_by_one")
def toggle_boundary_inclusion(code: PythonCode) -> Iterator[Edits]:
    """An inclusive bound becomes exclusive, or the reverse."""
    for left, toggled_operator, right in _find_inequalities(code):
        yield code.set_operator(left, right, toggled_operator)
    for call in code.find_method_calls(*_TOGGLED_METHODS):
        yield code.rename_attribute(call, _TOGGLED_METHODS[get_name(call)])
    for call in code.find_method_calls("between"):
        is_closed = get_string(get_argument(call, "inclusive", 2)) in ("", "both")
        yield (
            code.set_argument(call, "inclusive", 2, "left") if is_closed else code.remove_argument(call, "inclusive", 2)
        )


@fault("pandas", "filters", id="threshold_changed")
def change_threshold(code: PythonCode) -> Iterator[Edits]:
    """A threshold has the wrong value."""
    for left, _, right in _find_inequalities(code):
        if get_name(left) in _CALENDAR_PARTS and (value := get_number(right)):
            yield code.set_value(right, value - 1)
        else:
            yield perturb_number(code, right) or perturb_number(code, left)
    for call in code.find_method_calls(*_TOGGLED_METHODS, "between", "clip"):
        yield from (perturb_number(code, limit) for limit in [*call.args, *(option.value for option in call.keywords)])


@fault("pandas", "filters", id="bin_edges_wrong_side")
def flip_bin_edges(code: PythonCode) -> Iterator[Edits]:
    """Bins are closed on the wrong side."""
    for call in code.find_calls("cut"):
        closed_left = get_literal(get_argument(call, "right")) is False
        yield code.remove_argument(call, "right") if closed_left else code.set_argument(call, "right", 2, False)
    yield from without_option(code, "side", "right", "searchsorted")


@fault("pandas", "filters", id="filter_removed")
def remove_filter(code: PythonCode) -> Iterator[Edits]:
    """A row filter is missing."""
    for link in [*find_row_filters(code), *code.find_method_calls("query")]:
        if get_name(next(code.iter_following_links(link), None)) != "index":
            yield code.remove_chain_link(link)
    for call in code.find_method_calls("drop"):
        if get_name(get_argument(call, "index", 0)) == "index":
            yield code.remove_chain_link(call)


@fault("pandas", "filters", id="filter_condition_dropped")
def drop_filter_condition(code: PythonCode) -> Iterator[Edits]:
    """One operand of a compound condition is missing."""
    for operation in _find_boolean_operations(code):
        yield from _remove_each_operand(code, operation)


@fault("pandas", "filters", id="and_or_swapped")
def swap_boolean_operator(code: PythonCode) -> Iterator[Edits]:
    """AND replaces OR, or the reverse."""
    for node in _find_boolean_operations(code):
        if isinstance(node, ast.BinOp):
            yield code.set_operator(node.left, node.right, "|" if isinstance(node.op, ast.BitAnd) else "&")
        else:
            yield code.set_operator(node.values[-2], node.values[-1], "or" if isinstance(node.op, ast.And) else "and")


@fault("pandas", "filters", id="list_member_missing")
def drop_list_member(code: PythonCode) -> Iterator[Edits]:
    """An inclusion or exclusion list is missing one value."""
    lists = [get_argument(call, "values", 0) for call in code.find_method_calls("isin", "startswith", "endswith")]
    lists += [
        comparison.comparators[0]
        for comparison in code.find_nodes(ast.Compare)
        if isinstance(comparison.ops[0], ast.In | ast.NotIn)
    ]
    for members in lists:
        yield from list(remove_each_item(code, members))[-3:]
    for call in code.find_method_calls("contains"):
        pattern = code.resolve_variable(get_argument(call, "pat", 0))
        if pattern and re.fullmatch(r"[\w -]+(\|[\w -]+)+", get_string(pattern)):
            yield code.set_value(pattern, get_string(pattern).rpartition("|")[0])


@fault("pandas", "filters", id="special_case_removed")
def remove_special_case(code: PythonCode) -> Iterator[Edits]:
    """A conditional override is missing, so its rows get the default value."""
    updates: list[tuple[ast.stmt, ast.expr]] = [(node, node.targets[0]) for node in code.find_nodes(ast.Assign)]
    updates += [(node, node.target) for node in code.find_nodes(ast.AugAssign)]
    for statement, target in updates:
        match target:
            case ast.Subscript(value=ast.Attribute(attr="loc"), slice=ast.Tuple(elts=[mask, _])) if is_mask(code, mask):
                yield code.remove_statement(statement)
    for call in code.find_method_calls("mask", "where"):
        if get_argument(call, "other", 1):
            yield code.remove_chain_link(call)
    for call in code.find_calls("where"):
        if (
            get_name(get_receiver(call)) == "np"
            and (default_value := get_argument(call, "y", 2))
            and get_literal(default_value) is None
        ):
            yield code.replace_with_child(call, default_value)
