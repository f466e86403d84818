"""Faults in joins."""

import ast
from collections.abc import Iterator

from pipeline_doctor.faults.pandas.code import Edits, PythonCode
from pipeline_doctor.faults.pandas.idioms import (
    get_elements,
    get_input_column,
    get_strings,
    is_identifier,
    remove_each_item,
)
from pipeline_doctor.faults.pandas.syntax import get_argument, get_name, get_receiver, get_string
from pipeline_doctor.faults.registry import fault


def _find_merges(code: PythonCode) -> Iterator[tuple[ast.Call, int]]:
    """Yield each `merge` call with the position of its `how` parameter."""
    for call in code.find_calls("merge"):
        yield call, 1 if call in code.find_method_calls("merge") else 2


def _uses_method(node: ast.AST, *names: str) -> bool:
    """Return whether `node` uses a method with one of `names`."""
    return any(isinstance(part, ast.Attribute) and part.attr in names for part in ast.walk(node))


def _find_join_types(code: PythonCode) -> Iterator[tuple[ast.Call, int, str]]:
    for call, how_position in _find_merges(code):
        how = get_argument(call, "how", how_position)
        yield call, how_position, get_string(how) if how else "inner"


def _drop_key_column(code: PythonCode, table: ast.expr | None, key: ast.expr) -> Edits:
    """Drop the former join key `key` from `table`. On both sides it would be suffixed, and later code would raise."""
    if table is None or not (get_receiver(table) or isinstance(table, ast.Name)):
        return []
    selection = code.resolve_variable(table)
    if isinstance(selection, ast.Subscript) and isinstance(selection.slice, ast.List):
        names = [get_string(column) for column in selection.slice.elts]
        if get_string(key) and get_string(key) in names:
            return code.remove_item(selection.slice, names.index(get_string(key)))
    return code.append_text(table, f".drop(columns={code.format_operand(key)})")


def _find_similar_keys(code: PythonCode, key: str, known_names: list[str]) -> list[str]:
    """Return the `known_names` that have the same suffix as `key`."""
    suffix = key[key.rfind("_") :] if "_" in key else f"_{key}"
    return [
        name for name in dict.fromkeys(known_names) if name != key and name.endswith(suffix) and name.isidentifier()
    ]


@fault("pandas", "joins", id="wrong_join_key")
def replace_join_key(code: PythonCode) -> Iterator[Edits]:
    """A join uses a similarly named column instead of the key."""
    known_names = [get_string(constant) for constant in code.find_nodes(ast.Constant)]
    for call, how_position in _find_merges(code):
        for key in filter(get_string, get_elements(get_argument(call, "left_on"))):
            for similar_key in _find_similar_keys(code, get_string(key), known_names)[:2]:
                yield code.set_value(key, similar_key)
        on_argument = get_argument(call, "on", how_position + 1)
        keyword = code.get_parent(on_argument) if on_argument else None
        if on_argument and get_string(on_argument) and isinstance(keyword, ast.keyword):
            for similar_key in _find_similar_keys(code, get_string(on_argument), known_names)[:2]:
                yield code.replace_node(
                    keyword, f"left_on={code.quote_string(similar_key)}, right_on={code.get_source(on_argument)}"
                )
    for call in code.find_method_calls("map", "isin"):
        match get_receiver(call):
            case ast.Subscript(slice=ast.Constant(value=str(name)) as key) if call.args:
                if _uses_method(code.resolve_variable(call.args[0]) or call, "set_index") or get_input_column(
                    code, call.args[0]
                ):
                    yield from (
                        code.set_value(key, similar_key)
                        for similar_key in _find_similar_keys(code, name, known_names)[:2]
                    )


@fault("pandas", "joins", id="partial_composite_key")
def drop_join_key(code: PythonCode) -> Iterator[Edits]:
    """A join uses only part of a composite key."""
    for call, how_position in _find_merges(code):
        on_argument = get_argument(call, "on", how_position + 1)
        keys = get_elements(code.resolve_variable(on_argument))
        identifiers = [key for key in keys if is_identifier(get_string(key))]
        for key, removal in zip(keys, remove_each_item(code, on_argument), strict=False):
            # Without an identifier column, the join would be nearly a cross join.
            if removal and identifiers != [key]:
                yield removal + _drop_key_column(code, get_argument(call, "right", how_position - 1), key)
        left = get_argument(call, "left_on")
        right = get_argument(call, "right_on")
        if code.resolve_variable(left) is not code.resolve_variable(right):
            pairs = zip(remove_each_item(code, left), remove_each_item(code, right), strict=False)
            yield from (from_left + from_right for from_left, from_right in pairs if from_left and from_right)


@fault("pandas", "joins", id="null_keys_match")
def keep_null_join_keys(code: PythonCode) -> Iterator[Edits]:
    """Null keys are not removed before a merge, so they match each other."""
    for call, how_position in _find_merges(code):
        keys = {
            *get_strings(code, get_argument(call, "on", how_position + 1)),
            *get_strings(code, get_argument(call, "right_on")),
        }
        for link in code.trace_chain(get_argument(call, "right", how_position - 1)):
            if isinstance(link, ast.Call) and get_name(link) == "dropna":
                if keys.intersection(get_strings(code, get_argument(link, "subset"))):
                    yield code.remove_chain_link(link)
            elif (
                isinstance(link, ast.Subscript)
                and get_name(link.slice) in ("notna", "notnull")
                and get_input_column(code, link.slice) in keys
            ):
                yield code.remove_chain_link(link)


@fault("pandas", "joins", id="inner_join_drops_orphans")
def use_inner_join(code: PythonCode) -> Iterator[Edits]:
    """An inner join drops the rows that have no match in a lookup table."""
    for call, how_position, how in _find_join_types(code):
        if how in ("left", "outer"):
            yield code.remove_argument(call, "how", how_position) or code.set_argument(
                call, "how", how_position, "inner"
            )


@fault("pandas", "joins", id="outer_join_adds_rows")
def use_outer_join(code: PythonCode) -> Iterator[Edits]:
    """An outer join adds a row for each unreferenced lookup entry."""
    for call, how_position, how in _find_join_types(code):
        if how in ("left", "inner"):
            yield code.set_argument(call, "how", how_position, "outer")


@fault("pandas", "joins", id="left_join_keeps_unmatched")
def replace_inner_with_left_join(code: PythonCode) -> Iterator[Edits]:
    """A left join replaces an inner join, so unmatched rows remain."""
    for call, how_position, how in _find_join_types(code):
        if how == "inner":
            yield code.set_argument(call, "how", how_position, "left")


@fault("pandas", "joins", id="left_join_loses_other_side")
def replace_outer_with_left_join(code: PythonCode) -> Iterator[Edits]:
    """A left join replaces an outer join, so rows only in the right table are lost."""
    for call, how_position, how in _find_join_types(code):
        if how == "outer":
            yield code.set_argument(call, "how", how_position, "left")


@fault("pandas", "joins", id="asof_without_group")
def remove_asof_group(code: PythonCode) -> Iterator[Edits]:
    """`merge_asof` has no `by`, so it matches rows of other entities."""
    for call in code.find_calls("merge_asof"):
        if key := get_argument(call, "by"):
            yield code.remove_argument(call, "by") + _drop_key_column(code, get_argument(call, "right", 1), key)


@fault("pandas", "joins", id="asof_looks_ahead")
def allow_asof_lookahead(code: PythonCode) -> Iterator[Edits]:
    """`merge_asof` matches the nearest row in either direction, or an excluded exact match."""
    for call in code.find_calls("merge_asof"):
        yield code.set_argument(call, "direction", None, "nearest")
        yield code.remove_argument(call, "allow_exact_matches")
