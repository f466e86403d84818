"""Faults in null handling."""

import ast
from collections.abc import Iterator

from pipeline_doctor.faults.pandas.code import Edits, PythonCode
from pipeline_doctor.faults.pandas.idioms import find_groupby, get_elements, without_option
from pipeline_doctor.faults.pandas.syntax import get_argument, get_literal, get_name, get_receiver
from pipeline_doctor.faults.registry import fault


def _find_fill_values(code: PythonCode) -> Iterator[ast.expr]:
    """Yield each expression that is used as a replacement for null."""
    for call in code.find_method_calls("fillna"):
        value = code.resolve_variable(get_argument(call, "value", 0))
        yield from value.values if isinstance(value, ast.Dict) else get_elements(value)
    yield from filter(None, (get_argument(call, "fill_value") for call in _find_fill_value_calls(code)))


def _find_fill_value_calls(code: PythonCode) -> list[ast.Call]:
    """Return the calls that accept `fill_value`, except a `reindex` of columns, where it rarely has an effect."""
    reindexes = [call for call in code.find_method_calls("reindex") if not get_argument(call, "columns")]
    return reindexes + code.find_calls("add", "sub", "unstack", "pivot_table", "shift")


def _is_null(node: ast.expr | None) -> bool:
    return get_name(node) in ("nan", "NA", "NaT") or (isinstance(node, ast.Constant) and node.value is None)


@fault("pandas", "nulls", id="na_code_read_as_null")
def enable_default_na_values(code: PythonCode) -> Iterator[Edits]:
    """Text is parsed with the default null markers, so the valid code NA becomes null."""
    yield from without_option(code, "keep_default_na", False, "read_csv", "read_table", "read_fwf")
    yield from without_option(code, "na_filter", False, "read_csv", "read_table", "read_fwf")


@fault("pandas", "nulls", id="groupby_drops_null_key")
def drop_null_groups(code: PythonCode) -> Iterator[Edits]:
    """Rows with a null key are excluded from a grouping."""
    yield from without_option(code, "dropna", False, "groupby", "value_counts", "pivot_table")


@fault("pandas", "nulls", id="all_null_sum_is_zero")
def remove_min_count(code: PythonCode) -> Iterator[Edits]:
    """The sum of only nulls is zero instead of null."""
    yield from without_option(code, "min_count", 1, "sum", "transform", "agg")


@fault("pandas", "nulls", id="sentinel_kept_as_value")
def keep_sentinel_values(code: PythonCode) -> Iterator[Edits]:
    """A sentinel for a missing value is treated as a measurement."""
    for call in code.find_method_calls("replace"):
        to_replace = code.resolve_variable(get_argument(call, "to_replace", 0))
        if any(
            map(_is_null, to_replace.values if isinstance(to_replace, ast.Dict) else [get_argument(call, "value", 1)])
        ):
            yield code.remove_chain_link(call)


@fault("pandas", "nulls", id="invalid_value_not_blanked")
def keep_invalid_values(code: PythonCode) -> Iterator[Edits]:
    """A value that should be set to null under a condition is kept."""
    for call in code.find_method_calls("mask", "where"):
        other = get_argument(call, "other", 1)
        if other is None or _is_null(other):
            yield code.remove_chain_link(call)
    for statement in code.find_nodes(ast.Assign):
        if _is_null(statement.value) and get_name(get_receiver(statement.targets[0])) == "loc":
            yield code.remove_statement(statement)


@fault("pandas", "nulls", id="dropna_too_wide")
def widen_dropna(code: PythonCode) -> Iterator[Edits]:
    """`dropna` drops rows with a null in any column, not only in the required ones."""
    for call in code.find_method_calls("dropna"):
        yield code.remove_argument(call, "subset")
    yield from without_option(code, "how", "all", "dropna")


@fault("pandas", "nulls", held_out=True, id="chained_inplace_does_nothing")
def use_chained_inplace(code: PythonCode) -> Iterator[Edits]:
    """An `inplace` method on a selected column does not modify the frame."""
    for call in code.find_method_calls("fillna", "replace", "clip", "ffill"):
        match code.get_parent(call), get_receiver(call):
            case ast.Assign(targets=[ast.Subscript() as target]) as statement, ast.Subscript() as column:
                if code.get_source(target) == code.get_source(column) and code.get_end(call) == code.get_end(statement):
                    inplace_edits = code.add_argument(call, "inplace=True")
                    yield inplace_edits and inplace_edits + code.delete_range(
                        code.get_start(statement), code.get_start(call)
                    )


@fault("pandas", "nulls", id="fill_value_wrong")
def change_fill_value(code: PythonCode) -> Iterator[Edits]:
    """Nulls are filled with the wrong default."""
    for node in _find_fill_values(code):
        value = get_literal(node)
        if isinstance(value, bool):
            yield code.set_value(node, not value)
        elif isinstance(value, str):
            replacement = "unknown" if value.lower() == "other" else "other"
            yield code.set_value(
                node,
                replacement.upper() if value.isupper() else replacement.title() if value.istitle() else replacement,
            )
        elif isinstance(value, int | float):
            yield from (code.set_value(node, type(value)(replacement)) for replacement in ((0,) if value else (1, 999)))


@fault("pandas", "nulls", id="fill_removed")
def remove_fill(code: PythonCode) -> Iterator[Edits]:
    """Nulls that have a default are not filled."""
    for call in code.find_method_calls("fillna", "ffill", "bfill", "combine_first"):
        is_cast_next = get_name(next(code.iter_following_links(call), None)) == "astype"
        if not is_cast_next and not find_groupby(code, call):
            yield code.remove_chain_link(call)
    for call in _find_fill_value_calls(code):
        yield code.remove_argument(call, "fill_value")


@fault("pandas", "nulls", id="incomplete_rows_kept")
def remove_dropna(code: PythonCode) -> Iterator[Edits]:
    """Rows with a null in a required column are kept."""
    for call in code.find_method_calls("dropna"):
        yield code.remove_chain_link(call)
