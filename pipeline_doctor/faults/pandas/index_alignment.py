"""Faults in index alignment."""

import ast
from collections.abc import Iterator

from pipeline_doctor.faults.pandas.code import Edits, PythonCode
from pipeline_doctor.faults.pandas.idioms import find_preceding_sort, get_elements, is_mask
from pipeline_doctor.faults.pandas.syntax import get_argument, get_name, get_receiver, get_string, iter_chain
from pipeline_doctor.faults.registry import fault

_INDEX_PRESERVING_METHODS = ("sort_values", "dropna", "drop_duplicates", "query")
_INDEX_RESETTING_METHODS = ("reset_index", "merge", "merge_asof", "agg", "concat")


def _find_column_assignments(code: PythonCode) -> Iterator[tuple[ast.expr, ast.Call]]:
    """Yield the frame and the value of each `frame["name"] = series.method()`."""
    for statement in code.find_nodes(ast.Assign):
        match statement:
            case ast.Assign(targets=[ast.Subscript(value=ast.Name() as frame) as target], value=ast.Call() as value):
                from_numpy = any(get_name(link) in ("np", "to_numpy", "values") for link in iter_chain(value))
                if get_string(target.slice) and get_receiver(value) and not from_numpy:
                    yield frame, value


def _has_irregular_index(code: PythonCode, frame: ast.expr) -> bool:
    for link in code.trace_chain(frame):
        if isinstance(link, ast.Call) and (
            get_name(link) in _INDEX_RESETTING_METHODS or get_argument(link, "ignore_index")
        ):
            return False
        if get_name(link) in _INDEX_PRESERVING_METHODS or (
            isinstance(link, ast.Subscript) and is_mask(code, link.slice)
        ):
            return True
    return False


@fault("pandas", "index_alignment", id="assign_after_reset")
def reset_assigned_index(code: PythonCode) -> Iterator[Edits]:
    """A series with a reset index is assigned to a filtered frame, so its values are misaligned."""
    values = [value for frame, value in _find_column_assignments(code) if _has_irregular_index(code, frame)]
    for value in values[-1:]:
        yield code.append_text(value, ".reset_index(drop=True)")


@fault("pandas", "index_alignment", id="values_after_sort")
def assign_sorted_values_by_position(code: PythonCode) -> Iterator[Edits]:
    """A column computed in sorted order is assigned by position."""
    for frame, value in _find_column_assignments(code):
        sort = find_preceding_sort(code, value)
        if sort and sort not in code.trace_chain(frame) and not get_argument(sort, "inplace"):
            yield code.append_text(value, ".to_numpy()")


@fault("pandas", "index_alignment", id="drop_by_repeated_label")
def keep_duplicate_index(code: PythonCode) -> Iterator[Edits]:
    """`concat` keeps duplicate index labels, so selection by label matches extra rows."""
    by_label = [
        call
        for call in code.find_method_calls("drop")
        if not get_argument(call, "columns") and not get_argument(call, "axis")
    ]
    for call in by_label + code.find_method_calls("idxmax", "idxmin"):
        for link in code.trace_chain(call):
            if isinstance(link, ast.Call) and get_name(link) == "concat":
                next_link = next(code.iter_following_links(link), None)
                resets_index = next_link is not None and get_name(next_link) == "reset_index"
                yield (
                    code.remove_chain_link(next_link)
                    if next_link and resets_index
                    else code.remove_argument(link, "ignore_index")
                )


@fault("pandas", "index_alignment", id="mask_from_other_frame")
def align_mask_by_index(code: PythonCode) -> Iterator[Edits]:
    """A mask from other rows is aligned by index instead of matched by key."""
    for call in code.find_method_calls("isin"):
        frame = get_receiver(get_receiver(call))
        for link in code.trace_chain(get_argument(call, "values", 0)):
            mask = get_elements(link.slice)[:1] if isinstance(link, ast.Subscript) else []
            if isinstance(frame, ast.Name) and mask and is_mask(code, mask[0]) and not isinstance(mask[0], ast.Lambda):
                same_frame = get_name(list(iter_chain(link))[-1]) == frame.id
                reindex_call = "" if same_frame else f".reindex({frame.id}.index, fill_value=False)"
                yield code.remove_unused_variables(code.replace_node(call, code.format_operand(mask[0]) + reindex_call))
                break
