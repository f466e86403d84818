"""Faults in aggregation and arithmetic."""

import ast
import re
from collections.abc import Iterator

from pipeline_doctor.faults.pandas.code import Edits, PythonCode
from pipeline_doctor.faults.pandas.idioms import (
    find_aggregates,
    find_groupby,
    get_cast_type,
    get_elements,
    get_input_column,
    get_output_column,
    get_strings,
    is_identifier,
    remove_each_item,
)
from pipeline_doctor.faults.pandas.syntax import (
    get_argument,
    get_name,
    get_number,
    get_receiver,
    get_string,
    iter_chain,
)
from pipeline_doctor.faults.registry import fault

_AGGREGATE_REPLACEMENTS = {
    "sum": "mean",
    "mean": "median",
    "median": "mean",
    "max": "min",
    "min": "max",
    "count": "nunique",
}
_TIMESTAMP_EXPRESSION = re.compile(r"to_datetime|Timestamp|(_at|_on|date|time|day|start|end|_from|_to)\W*$")


def _find_named_aggregates(code: PythonCode) -> Iterator[tuple[str, ast.expr, ast.expr]]:
    """Yield the name, column and function of each `name=(column, function)` aggregation."""
    for call in code.find_method_calls("agg", "aggregate"):
        for keyword in call.keywords:
            match keyword:
                case ast.keyword(arg=str(name), value=ast.Tuple(elts=[column, function])):
                    yield name, column, function


def _get_aggregated_column(code: PythonCode, aggregate: ast.expr) -> str:
    pair = code.get_parent(aggregate)
    return get_string(pair.elts[0]) if isinstance(pair, ast.Tuple) else get_input_column(code, aggregate)


def _set_aggregate(code: PythonCode, node: ast.expr, name: str) -> Edits:
    if not isinstance(node, ast.Call):
        return code.set_value(node, name)
    return code.rename_attribute(node, name) + code.remove_argument(node, "min_count")


def _get_weighted_factor(code: PythonCode, product: ast.expr | None, weight_column: str) -> ast.expr | None:
    """Return the factor of `product` that is multiplied by `weight_column`, or None."""
    if weight_column and isinstance(product, ast.BinOp) and isinstance(product.op, ast.Mult):
        for factor, other in ((product.left, product.right), (product.right, product.left)):
            if get_input_column(code, other) == weight_column:
                return factor
    return None


def _remove_column_weights(code: PythonCode, ratio: ast.BinOp) -> Iterator[Edits]:
    """Rewrite `ratio`, a summed product column divided by the summed weights, as the mean of the other factor."""
    sums = {
        name: (column, function)
        for name, column, function in _find_named_aggregates(code)
        if get_string(function) == "sum"
    }
    total = sums.get(get_input_column(code, ratio.left))
    weights = sums.get(get_input_column(code, ratio.right))
    if not total or not weights:
        return
    for product in code.find_nodes(ast.BinOp):
        factor = _get_weighted_factor(code, product, get_string(weights[0]))
        if (
            factor
            and get_output_column(code, product) == get_string(total[0])
            and code.get_end(product) < code.get_start(total[0])
        ):
            statement = code.get_parent(product)
            if isinstance(statement, ast.Assign) and (removal := code.remove_statement(statement)):
                unweighted_edits = removal + code.set_value(total[0], get_input_column(code, factor))
            else:
                unweighted_edits = code.replace_with_child(product, factor)
            yield unweighted_edits + code.set_value(total[1], "mean") + code.replace_with_child(ratio, ratio.left)


@fault("pandas", "aggregation", id="mean_of_means")
def remove_mean_weights(code: PythonCode) -> Iterator[Edits]:
    """A weighted mean becomes an unweighted mean, which overweights small groups."""
    for call in code.find_calls("average"):
        yield code.remove_argument(call, "weights")
    for ratio in code.find_nodes(ast.BinOp):
        if not isinstance(ratio.op, ast.Div):
            continue
        if get_name(ratio.left) == get_name(ratio.right) == "sum":
            if factor := _get_weighted_factor(code, get_receiver(ratio.left), get_input_column(code, ratio.right)):
                yield code.replace_node(ratio, f"{code.format_operand(factor)}.mean()")
        else:
            yield from _remove_column_weights(code, ratio)


@fault("pandas", "aggregation", held_out=True, id="pivot_averages_by_default")
def remove_pivot_aggfunc(code: PythonCode) -> Iterator[Edits]:
    """`pivot_table` has no `aggfunc`, so each cell is a mean."""
    for call in code.find_calls("pivot_table"):
        if get_string(get_argument(call, "aggfunc")) != "mean":
            yield code.remove_argument(call, "aggfunc")


@fault("pandas", "aggregation", id="distinct_counts_added")
def sum_daily_distinct_counts(code: PythonCode) -> Iterator[Edits]:
    """Distinct counts are computed per day and summed, so recurring values are counted repeatedly."""
    date_columns = [
        text
        for node in code.find_nodes(ast.Constant)
        if re.fullmatch(r"(\w+_)?(day|date|on)", text := get_string(node))
    ]
    for call in code.find_method_calls("agg", "nunique"):
        groupby = find_groupby(code, call)
        if groupby is None or groupby not in iter_chain(call) or not (keys := get_argument(groupby, "by", 0)):
            continue
        functions = {get_string(item) for keyword in call.keywords for item in get_elements(keyword.value)[1:]} or {
            get_name(call)
        }
        date_column = next((day for day in date_columns if day not in get_strings(code, keys)), None)
        if (
            date_column
            and get_strings(code, keys)
            and "nunique" in functions
            and functions <= {"nunique", "sum", "count", "size"}
        ):
            daily_keys = ", ".join(code.quote_string(key) for key in [*get_strings(code, keys), date_column])
            groupby_text = code.text[code.get_outer_span(get_receiver(groupby) or groupby)[1] : code.get_end(groupby)]
            yield code.replace_node(keys, f"[{daily_keys}]") + code.append_text(
                call, f"{groupby_text}.sum(numeric_only=True)"
            )


@fault("pandas", "aggregation", id="aggregate_swapped")
def swap_aggregate(code: PythonCode) -> Iterator[Edits]:
    """A group is aggregated with the wrong function."""
    for node, name in find_aggregates(code, *_AGGREGATE_REPLACEMENTS):
        if name != "count" or not is_identifier(_get_aggregated_column(code, node)):
            yield _set_aggregate(code, node, _AGGREGATE_REPLACEMENTS[name])


@fault("pandas", "aggregation", id="repeats_counted")
def count_duplicates(code: PythonCode) -> Iterator[Edits]:
    """`count` replaces `nunique`, so duplicates are counted."""
    for node, _ in find_aggregates(code, "nunique"):
        yield _set_aggregate(code, node, "count")


@fault("pandas", "aggregation", id="gaps_counted")
def count_nulls(code: PythonCode) -> Iterator[Edits]:
    """`size` replaces `count`, so nulls are counted."""
    for node, _ in find_aggregates(code, "count"):
        column = _get_aggregated_column(code, node)
        if column and not is_identifier(column) and (not isinstance(node, ast.Call) or find_groupby(code, node)):
            yield _set_aggregate(code, node, "size")


@fault("pandas", "aggregation", id="group_key_dropped")
def drop_group_key(code: PythonCode) -> Iterator[Edits]:
    """A `groupby` key is missing, so separate groups merge."""
    for groupby in code.find_method_calls("groupby"):
        keys = get_argument(groupby, "by", 0)
        method = next((get_name(link) for link in code.iter_following_links(groupby) if isinstance(link, ast.Call)), "")
        keeps_columns = method in ("transform", "shift", "diff", "rank", "ffill", "head", "tail") or "cum" in method
        for key, removal in zip(get_elements(code.resolve_variable(keys)), remove_each_item(code, keys), strict=False):
            if keeps_columns or code.get_source(key) not in code.text[code.get_end(groupby) :]:
                yield removal


@fault("pandas", "aggregation", id="sign_flipped")
def flip_sign(code: PythonCode) -> Iterator[Edits]:
    """An addition becomes a subtraction, or the reverse."""
    for node in code.find_nodes(ast.BinOp):
        if isinstance(node.op, ast.Sub) and not _is_duration(code, node):
            yield code.set_operator(node.left, node.right, "+")
        elif isinstance(node.op, ast.Add) and not _is_concatenation(code, node):
            yield code.set_operator(node.left, node.right, "-")
    for statement in code.find_nodes(ast.AugAssign):
        if isinstance(statement.op, ast.Add | ast.Sub) and not _is_concatenation(code, statement.value):
            yield code.set_operator(
                statement.target, statement.value, "-=" if isinstance(statement.op, ast.Add) else "+="
            )
    for negation in code.find_nodes(ast.UnaryOp):
        parent = code.get_parent(negation)
        if isinstance(negation.op, ast.USub) and (isinstance(parent, ast.Dict) or get_name(parent) == "where"):
            yield code.replace_with_child(negation, negation.operand)


def _is_duration(code: PythonCode, difference: ast.BinOp) -> bool:
    """Return whether `difference` subtracts two timestamps, which cannot be added."""
    is_used_as_duration = get_name(next(code.iter_following_links(difference), None)) in ("dt", "days", "total_seconds")
    return (
        is_used_as_duration
        or _TIMESTAMP_EXPRESSION.search(code.get_source(code.resolve_variable(difference.right) or difference))
        is not None
    )


def _is_concatenation(code: PythonCode, node: ast.expr) -> bool:
    """Return whether the `+` expression containing `node` concatenates strings or lists."""
    while isinstance(parent := code.get_parent(node), ast.BinOp):
        node = parent
    terms = [node]
    for term in terms:
        if isinstance(term, ast.BinOp):
            terms += [term.left, term.right]
    return any(
        get_string(term)
        or isinstance(term, ast.List | ast.JoinedStr)
        or get_cast_type(term) in ("str", "string")
        or get_name(get_receiver(term)) == "str"
        for term in map(code.resolve_variable, terms)
    )


@fault("pandas", "aggregation", id="clip_removed")
def remove_clip(code: PythonCode) -> Iterator[Edits]:
    """An upper or lower bound is not applied."""
    for call in code.find_method_calls("clip"):
        yield code.remove_chain_link(call)
    for call in code.find_calls("maximum", "minimum", "clip"):
        if get_name(get_receiver(call)) == "np" and call.args and not isinstance(call.args[0], ast.Starred):
            yield code.replace_with_child(call, call.args[-1] if get_number(call.args[0]) is not None else call.args[0])


@fault("pandas", "aggregation", id="abs_removed")
def remove_abs(code: PythonCode) -> Iterator[Edits]:
    """`abs` is missing, so a magnitude keeps its sign."""
    for call in code.find_calls("abs"):
        value = get_argument(call, "x", 0)
        yield code.replace_with_child(call, value) if value else code.remove_chain_link(call)
