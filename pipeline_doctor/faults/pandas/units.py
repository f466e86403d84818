"""Faults in units, scales and rounding."""

import ast
import re
from collections.abc import Iterator

from pipeline_doctor.faults.pandas.code import Edits, PythonCode
from pipeline_doctor.faults.pandas.idioms import get_cast_type, get_strings, perturb_number, without_option
from pipeline_doctor.faults.pandas.syntax import (
    get_argument,
    get_literal,
    get_name,
    get_number,
    get_receiver,
    get_string,
)
from pipeline_doctor.faults.registry import fault

_ZERO_DECIMAL_CURRENCIES = {"JPY", "KRW", "VND", "CLP", "ISK"}
_SCALE_REPLACEMENTS: dict[float, int] = {
    7: 5,
    12: 10,
    24: 12,
    60: 100,
    100: 10,
    365: 360,
    1000: 100,
    1024: 1000,
    3600: 60,
    86400: 3600,
}


def _find_scaling_operations(code: PythonCode) -> Iterator[ast.BinOp]:
    return (node for node in code.find_nodes(ast.BinOp) if isinstance(node.op, ast.Mult | ast.Div | ast.FloorDiv))


def _mentions_zero_decimal_currency(code: PythonCode, node: ast.expr | None) -> bool:
    parts = ast.walk(code.resolve_variable(node) or ast.Pass())
    return any(
        text.upper() in _ZERO_DECIMAL_CURRENCIES
        for part in parts
        if isinstance(part, ast.Constant | ast.Name)
        for text in get_strings(code, part)
    )


@fault("pandas", "units", id="zero_decimal_currency")
def ignore_zero_decimal_currencies(code: PythonCode) -> Iterator[Edits]:
    """Every currency is assumed to have two decimals, including JPY."""
    for call in code.find_calls("where"):
        if (
            len(call.args) == 3
            and (default_value := get_argument(call, "y", 2))
            and _mentions_zero_decimal_currency(code, call.args[0])
        ):
            yield code.replace_with_child(call, default_value)
    for mapping in code.find_nodes(ast.Dict):
        scales = [scale for value in mapping.values if (scale := get_number(value)) in (2, 100)]
        entries = zip(mapping.keys, mapping.values, strict=True)
        zero_decimal_scales = [
            value
            for key, value in entries
            if get_string(key).upper() in _ZERO_DECIMAL_CURRENCIES and get_number(value) in (0, 1)
        ]
        yield [edit for value in zero_decimal_scales for edit in code.set_value(value, scales[0] if scales else 100)]


@fault("pandas", "units", id="epoch_unit_omitted")
def remove_epoch_unit(code: PythonCode) -> Iterator[Edits]:
    """An epoch time is parsed as nanoseconds, which gives a date in 1970."""
    for unit in ("s", "ms"):
        yield from without_option(code, "unit", unit, "to_datetime")


@fault("pandas", "units", id="datetime_assumed_nanoseconds")
def assume_nanosecond_resolution(code: PythonCode) -> Iterator[Edits]:
    """A datetime is cast to an integer that is assumed to count nanoseconds."""
    cast_suffix = f".astype({code.quote_string('int64')}) // 10**9"
    for node in code.find_nodes(ast.BinOp):
        if not isinstance(node.op, ast.Sub) or "1970" not in code.get_source(code.resolve_variable(node.right) or node):
            continue
        parent = code.get_parent(node)
        division = parent if isinstance(parent, ast.BinOp) and parent.left is node else None
        if division and re.search(r"seconds=1\b|\b1s\b", code.get_source(division.right)):
            yield code.remove_unused_variables(
                code.replace_node(division, code.format_operand(node.left) + cast_suffix)
            )
    for call in code.find_method_calls("astype"):
        receiver = get_receiver(call)
        if (
            get_cast_type(call) in ("int", "int64")
            and isinstance(receiver, ast.Call)
            and not any(code.iter_following_links(call))
        ):
            unit = get_string(get_argument(receiver, "unit", 0))
            if unit in ("s", "datetime64[s]") and isinstance(code.get_parent(call), ast.Assign | ast.keyword):
                yield code.remove_chain_link(receiver) + code.append_text(call, " // 10**9")


@fault("pandas", "units", id="cents_truncated")
def truncate_scaled_amount(code: PythonCode) -> Iterator[Edits]:
    """A scaled amount is truncated to an integer instead of rounded."""
    for call in code.find_method_calls("astype"):
        rounding = get_receiver(call)
        if get_cast_type(call) in ("int", "int64", "int32") and isinstance(rounding, ast.Call):
            if rounding in code.find_method_calls("round"):
                yield code.remove_chain_link(rounding)
            elif get_name(rounding) in ("round", "rint") and (value := get_argument(rounding, "a", 0)):
                yield code.replace_with_child(rounding, value)


@fault("pandas", "units", id="scale_factor_wrong")
def change_scale_factor(code: PythonCode) -> Iterator[Edits]:
    """A unit conversion uses the wrong constant."""
    for node in _find_scaling_operations(code):
        factor = code.resolve_variable(
            node.right if get_number(node.left) is None or get_number(node.right) else node.left
        )
        if factor and (value := get_number(factor)) and value in _SCALE_REPLACEMENTS:
            yield code.set_value(factor, type(value)(_SCALE_REPLACEMENTS[value]))
        elif value := get_number(factor):
            yield perturb_number(code, factor)


@fault("pandas", "units", id="factor_left_out")
def drop_factor(code: PythonCode) -> Iterator[Edits]:
    """An amount is not multiplied by its rate, share or quantity."""
    for node in _find_scaling_operations(code):
        if isinstance(node.op, ast.Mult) and get_literal(node.left) is None and not isinstance(node.left, ast.List):
            yield code.replace_with_child(node, node.left)


@fault("pandas", "units", id="rounded_wrong_way")
def flip_rounding_direction(code: PythonCode) -> Iterator[Edits]:
    """`floor` replaces `ceil`, or the reverse."""
    for call in code.find_calls("ceil", "floor"):
        yield code.rename_attribute(call, "floor" if get_name(call) == "ceil" else "ceil")


@fault("pandas", "units", id="rounded_too_coarsely")
def remove_rounding_decimals(code: PythonCode) -> Iterator[Edits]:
    """An amount is rounded to an integer instead of to its decimals."""
    for call in code.find_method_calls("round"):
        if get_number(get_argument(call, "decimals", 0)):
            yield code.remove_argument(call, "decimals", 0)
