"""Faults in column renames and value mappings."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from pipeline_doctor.faults.pandas.code import Edits, PythonCode
from pipeline_doctor.faults.pandas.idioms import get_elements, remove_each_item
from pipeline_doctor.faults.pandas.syntax import get_argument, get_literal, get_name
from pipeline_doctor.faults.registry import fault


def _remove_each_rename(code: PythonCode, node: ast.expr) -> Iterator[Edits]:
    """Yield one rewrite per column rename applied to the frame `node`, removing that rename."""
    for link in code.trace_chain(node):
        if isinstance(link, ast.Call) and get_name(link) == "rename":
            names = code.resolve_variable(get_argument(link, "columns"))
            if isinstance(names, ast.Dict):
                yield from remove_each_item(code, names) if len(names.keys) > 1 else [code.remove_chain_link(link)]


def _find_mappings(code: PythonCode) -> Iterator[ast.Dict]:
    for call in code.find_method_calls("map", "replace"):
        mapping = code.resolve_variable(get_argument(call, "func", 0))
        if isinstance(mapping, ast.Dict):
            yield mapping


@fault("pandas", "schema_drift", id="rename_misses")
def remove_rename_before_reindex(code: PythonCode) -> Iterator[Edits]:
    """A column is not renamed, so `reindex` creates the expected column as all null."""
    for call in code.find_method_calls("reindex"):
        yield from _remove_each_rename(code, call)


@fault("pandas", "schema_drift", id="concat_splits_column")
def remove_rename_before_concat(code: PythonCode) -> Iterator[Edits]:
    """Tables with different names for a field are concatenated, which gives two partly null columns."""
    for call in code.find_calls("concat"):
        for part in get_elements(code.resolve_variable(get_argument(call, "objs", 0))):
            yield from _remove_each_rename(code, part)


@fault("pandas", "schema_drift", id="new_category_unmapped")
def drop_mapping_entry(code: PythonCode) -> Iterator[Edits]:
    """A mapping is missing a code that occurs in the data."""
    for mapping in _find_mappings(code):
        yield from list(remove_each_item(code, mapping))[-2:]


@fault("pandas", "schema_drift", held_out=True, id="mapped_values_swapped")
def swap_mapping_values(code: PythonCode) -> Iterator[Edits]:
    """Two values of a mapping are swapped."""
    for mapping in _find_mappings(code):
        for first, second in list(pairwise(mapping.values))[-1:]:
            if get_literal(first) is not None and get_literal(second) is not None:
                yield code.set_value(first, get_literal(second)) + code.set_value(second, get_literal(first))
