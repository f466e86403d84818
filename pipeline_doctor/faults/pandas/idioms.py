"""Matchers and edits for pandas idioms that several fault families use."""

import ast
import re
from collections.abc import Iterator

from pipeline_doctor.faults.pandas.code import Edits, PythonCode
from pipeline_doctor.faults.pandas.syntax import (
    get_argument,
    get_literal,
    get_name,
    get_number,
    get_receiver,
    get_string,
    iter_chain,
)

_PREDICATES = {"isin", "notna", "notnull", "isna", "isnull", "between", "duplicated", "contains", "startswith"}
_PREDICATES |= {"endswith", "match", "fullmatch", "eq", "ne", "ge", "gt", "le", "lt"}
_NON_COLUMN_ATTRIBUTES = {"str", "dt", "loc", "iloc", "index", "values", "columns"}


def get_elements(node: ast.expr | None) -> list[ast.expr]:
    """Return the elements of a list, tuple or set literal, or `[node]` for any other expression."""
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        return node.elts
    return [node] if node else []


def get_strings(code: PythonCode, node: ast.expr | None) -> list[str]:
    """Return the string literals in an argument such as `by` or `on`."""
    return [text for item in get_elements(code.resolve_variable(node)) if (text := get_string(item))]


def is_identifier(column: str) -> bool:
    return re.search(r"(^|_)(id|key|ref|no|number|sku)$", column, re.IGNORECASE) is not None


def get_input_column(code: PythonCode, node: ast.expr | None) -> str:
    """Return the column that a chain starts from: `amount` in `df["amount"].abs()` and in `df.amount.abs()`."""
    for link in code.trace_chain(node):
        match link:
            case ast.Subscript(slice=ast.Constant(value=str(name))):
                return name
            case ast.Attribute(value=ast.Name(), attr=name) if name not in _NON_COLUMN_ATTRIBUTES:
                return name
    return ""


def get_output_column(code: PythonCode, node: ast.AST) -> str:
    """Return the name of the column or variable that `node` is assigned to."""
    for ancestor in code.iter_ancestors(node):
        match ancestor:
            case ast.keyword(arg=str(name)) if get_name(code.get_parent(ancestor)) == "assign":
                return name
            case ast.Assign(targets=[ast.Subscript(slice=ast.Constant(value=str(name))) | ast.Name(id=name)]):
                return name
    return ""


def is_mask(code: PythonCode, node: ast.expr | None) -> bool:
    match code.resolve_variable(node):
        case ast.Compare() | ast.BoolOp() | ast.UnaryOp(op=ast.Invert()) | ast.BinOp(op=ast.BitAnd() | ast.BitOr()):
            return True
        case ast.Lambda(body=body):
            return is_mask(code, body)
        case ast.Call() as call:
            return get_name(call) in _PREDICATES
    return False


def find_row_filters(code: PythonCode) -> Iterator[ast.Subscript]:
    """Yield each `frame[mask]` and `frame.loc[mask]` that is read."""
    return (
        node for node in code.find_nodes(ast.Subscript) if isinstance(node.ctx, ast.Load) and is_mask(code, node.slice)
    )


def find_string_methods(code: PythonCode, *names: str) -> Iterator[ast.Call]:
    """Yield the calls of the `.str` methods in `names`."""
    return (call for call in code.find_method_calls(*names) if get_name(get_receiver(call)) == "str")


def find_groupby(code: PythonCode, node: ast.expr | None) -> ast.Call | None:
    """Return the `groupby` call that the method `node` is applied to, skipping any column selection."""
    for link in code.trace_chain(get_receiver(node)):
        if isinstance(link, ast.Call):
            return link if get_name(link) == "groupby" else None
    return None


def find_aggregates(code: PythonCode, *names: str) -> Iterator[tuple[ast.expr, str]]:
    """Yield the node and name of each aggregate in `names`, whether it is a method call or a string."""
    for call in code.find_method_calls(*names):
        yield call, get_name(call)
    for constant in code.find_nodes(ast.Constant):
        if constant.value in names and _is_aggregate_name(code, constant):
            yield constant, get_string(constant)


def _is_aggregate_name(code: PythonCode, constant: ast.Constant) -> bool:
    match code.get_parent(constant):
        case ast.keyword(arg="aggfunc"):
            return True
        case ast.Tuple(elts=[_, last]) | ast.Dict(values=[*_, last]) | ast.Call(args=[last]) if last is constant:
            pass
        case ast.Dict(values=values) if constant in values:
            pass
        case ast.keyword():
            pass
        case _:
            return False
    call = next((ancestor for ancestor in code.iter_ancestors(constant) if isinstance(ancestor, ast.Call)), None)
    return get_name(call) in ("agg", "aggregate", "transform", "pivot_table")


def without_option(code: PythonCode, option: str, value: object, *names: str) -> Iterator[Edits]:
    """Remove `option=value` from each call with one of `names`, so that the default applies."""
    for call in code.find_calls(*names):
        if get_literal(get_argument(call, option)) == value:
            yield code.remove_argument(call, option)


def remove_each_item(code: PythonCode, node: ast.expr | None) -> Iterator[Edits]:
    """Yield one rewrite per item of the collection literal or variable `node`, removing that item."""
    if collection := code.resolve_variable(node):
        item_count = len(collection.keys if isinstance(collection, ast.Dict) else get_elements(collection))
        yield from (code.remove_item(collection, index) for index in range(item_count))


def find_preceding_sort(code: PythonCode, call: ast.Call) -> ast.Call | None:
    """Return the `sort_values` that orders the input of `call`: in its chain, in a variable or in place."""
    for link in code.trace_chain(call):
        if isinstance(link, ast.Call) and get_name(link) == "sort_values":
            return link
    root_name = get_name(list(iter_chain(call))[-1])
    sorts = [sort for sort in code.find_calls("sort_values") if get_literal(get_argument(sort, "inplace"))]
    return next(
        (
            sort
            for sort in sorts
            if get_name(get_receiver(sort)) == root_name and code.get_end(sort) < code.get_start(call)
        ),
        None,
    )


def find_row_selections(code: PythonCode) -> Iterator[ast.Call]:
    """Yield each call that selects one row per key by row position."""
    yield from (
        call for call in code.find_method_calls("drop_duplicates", "duplicated") if get_argument(call, "subset", 0)
    )
    yield from (
        call for call in code.find_method_calls("head", "tail", "nth", "first", "last") if find_groupby(code, call)
    )


def get_cast_type(node: ast.expr | None) -> str:
    """Return the dtype name of an `astype` call, or an empty string."""
    if not isinstance(node, ast.Call) or get_name(node) != "astype":
        return ""
    dtype = get_argument(node, "dtype", 0)
    return get_string(dtype) or get_name(dtype)


def perturb_number(code: PythonCode, node: ast.expr | None) -> Edits:
    """Replace a number with a plausible wrong value. In a product such as `30 * 60`, the left factor changes."""
    node = code.resolve_variable(node)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        node = code.resolve_variable(node.left)
    value = get_number(node)
    if node is None or not value:
        return []
    if isinstance(value, int) and 1990 < value < 2100 and value % 50:
        return code.set_value(node, value - 1)
    return code.set_value(node, value / 2 if 0 < value < 1 else value * 2)
