"""Faults in parsing numbers, codes and booleans from text."""

import ast
import re
from collections.abc import Iterator
from itertools import islice

from pipeline_doctor.faults.pandas.code import Edits, PythonCode
from pipeline_doctor.faults.pandas.idioms import (
    find_aggregates,
    find_groupby,
    find_string_methods,
    get_cast_type,
    get_input_column,
    get_output_column,
    get_strings,
    is_identifier,
    without_option,
)
from pipeline_doctor.faults.pandas.syntax import get_argument, get_literal, get_receiver, get_string
from pipeline_doctor.faults.registry import fault

_INTEGER_TYPES = ("int", "int64", "Int64", "int32", "Int32")


def _find_replace_calls(code: PythonCode, old: str, new: str) -> Iterator[ast.Call]:
    for call in find_string_methods(code, "replace"):
        if get_string(get_argument(call, "pat", 0)) == old and get_literal(get_argument(call, "repl", 1)) == new:
            yield call


@fault("pandas", "parsing", id="thousands_separator_coerced")
def keep_thousands_separators(code: PythonCode) -> Iterator[Edits]:
    """Thousands separators are not removed, so large amounts fail to parse."""
    for call in _find_replace_calls(code, ",", ""):
        yield code.remove_chain_link(call)
    for call in code.find_method_calls("replace"):
        pattern = get_argument(call, "pat", 0)
        if pattern and re.fullmatch(r"\[[^^\]]*,[^\]]*\]\+?", get_string(pattern)) and get_string(pattern) != "[,]":
            yield code.replace_node(pattern, code.get_source(pattern).replace(",", ""))
    yield from without_option(code, "thousands", ",", "read_csv")


@fault("pandas", "parsing", id="decimal_comma_stripped")
def strip_decimal_comma(code: PythonCode) -> Iterator[Edits]:
    """A decimal comma is deleted instead of replaced with a point."""
    for call in _find_replace_calls(code, ",", "."):
        yield code.set_argument(call, "repl", 1, "")


@fault("pandas", "parsing", id="leading_zeros_lost")
def remove_zero_padding(code: PythonCode) -> Iterator[Edits]:
    """A code is not padded with leading zeros."""
    for call in code.find_method_calls("zfill"):
        yield code.remove_chain_link(call)
    for call in code.find_method_calls("rjust", "pad"):
        if get_string(get_argument(call, "fillchar", len(call.args) - 1 if call.args else None)) == "0":
            yield code.remove_chain_link(call)


@fault("pandas", "parsing", id="big_id_through_float")
def cast_id_through_float(code: PythonCode) -> Iterator[Edits]:
    """Large ids are cast to float, so adjacent ids collide."""
    for call in code.find_method_calls("astype"):
        if is_identifier(get_input_column(code, call)) and get_cast_type(call) == "Int64":
            yield code.replace_method_call(
                call, f"astype({code.quote_string('float64')}).astype({code.quote_string('Int64')})"
            )


@fault("pandas", "parsing", id="float_key_to_text")
def cast_float_key_to_text(code: PythonCode) -> Iterator[Edits]:
    """An integer stored as a float is cast to text and gains a `.0`."""
    for call in code.find_method_calls("astype"):
        if get_cast_type(call) in _INTEGER_TYPES and get_cast_type(next(code.iter_following_links(call), None)) in (
            "str",
            "string",
        ):
            yield code.remove_chain_link(call)


@fault("pandas", "parsing", id="text_flag_to_bool")
def cast_text_to_bool(code: PythonCode) -> Iterator[Edits]:
    """A text flag is cast to bool, so every non-empty value is true."""
    true_spellings = {"y", "yes", "true", "t"}
    for call in code.find_method_calls("isin", "eq", "map"):
        values = code.resolve_variable(get_argument(call, "values", 0))
        words = [get_string(key) for key in values.keys] if isinstance(values, ast.Dict) else get_strings(code, values)
        if true_spellings.intersection(word.lower() for word in words):
            yield code.replace_method_call(call, "astype(bool)")
    for comparison in code.find_nodes(ast.Compare):
        if (
            isinstance(comparison.ops[0], ast.Eq)
            and get_string(comparison.comparators[0]).lower() in true_spellings
            and get_receiver(comparison.left)
        ):
            yield code.replace_node(comparison, f"{code.format_operand(comparison.left)}.astype(bool)")


@fault("pandas", "parsing", id="sum_of_text")
def sum_before_cast(code: PythonCode) -> Iterator[Edits]:
    """Numeric strings are summed before conversion, which concatenates them."""
    for cast in code.find_calls("astype", "to_numeric"):
        text = get_receiver(cast) if get_cast_type(cast) in _INTEGER_TYPES else get_argument(cast, "arg", 0)
        column = get_output_column(code, cast)
        if text is None or get_cast_type(cast) not in ("", *_INTEGER_TYPES) or column != get_input_column(code, text):
            continue
        for total, _ in find_aggregates(code, "sum"):
            if code.get_start(total) > code.get_end(cast) and (conversion := _cast_sum_result(code, total, column)):
                yield code.replace_with_child(cast, text) + conversion


def _cast_sum_result(code: PythonCode, total: ast.expr, column: str) -> Edits:
    if isinstance(total, ast.Call):
        groupby = find_groupby(code, total)
        if groupby is None or get_input_column(code, total) != column:
            return []
        returns_frame = get_literal(get_argument(groupby, "as_index")) is False
        return code.append_text(
            total, f".astype({{{code.quote_string(column)}: float}})" if returns_frame else ".astype(float)"
        )
    match list(islice(code.iter_ancestors(total), 3)):
        case [ast.Tuple(elts=[summed, _]), ast.keyword(arg=str(name)), ast.Call() as call] if (
            get_string(summed) == column
        ):
            return code.append_text(call, f".astype({{{code.quote_string(name)}: float}})")
    return []
