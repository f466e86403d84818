"""Faults in incremental loads."""

import ast
import re
from collections.abc import Iterator

from pipeline_doctor.faults.pandas.code import Edits, PythonCode
from pipeline_doctor.faults.pandas.idioms import find_row_filters, find_row_selections, get_elements
from pipeline_doctor.faults.pandas.syntax import get_argument, get_name, get_number, get_receiver
from pipeline_doctor.faults.registry import Edit, fault


@fault("pandas", "incremental", id="overlap_appended_twice")
def duplicate_load_overlap(code: PythonCode) -> Iterator[Edits]:
    """Rows present in two loads are appended instead of replaced."""
    for call in code.find_method_calls("drop_duplicates"):
        if any(get_name(link) == "concat" for link in code.trace_chain(call)):
            yield code.remove_chain_link(call)
    filters = list(find_row_filters(code))
    for call in code.find_calls("concat"):
        for part in get_elements(code.resolve_variable(get_argument(call, "objs", 0))):
            for link in code.trace_chain(part):
                if isinstance(link, ast.Subscript) and link in filters and _excludes_overlap(code, link.slice):
                    yield code.remove_chain_link(link)


def _excludes_overlap(code: PythonCode, mask: ast.expr) -> bool:
    match code.resolve_variable(mask):
        case ast.UnaryOp(op=ast.Invert(), operand=operand):
            return get_name(code.resolve_variable(operand)) == "isin"
        case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], comparators=[limit]):
            return get_number(limit) is None
    return False


@fault("pandas", "incremental", id="deletes_filtered_too_early")
def filter_deletes_before_dedup(code: PythonCode) -> Iterator[Edits]:
    """Deleted versions are filtered before deduplication, so an older version is selected."""
    dedup_calls = list(find_row_selections(code))
    for selection in [*find_row_filters(code), *code.find_method_calls("query")]:
        frame = _get_filtered_frame(selection)
        dedup_call = code.resolve_variable(frame)
        if frame is None or not isinstance(dedup_call, ast.Call) or dedup_call not in dedup_calls:
            continue
        base: ast.expr = dedup_call
        while get_name(base) in ("drop_duplicates", "sort_values", "groupby", "head", "tail") and (
            inner := get_receiver(base)
        ):
            base = inner
        start = code.get_outer_span(base)[1]
        end = code.get_end(dedup_call)
        dedup_text = code.text[start:end]
        filter_text = code.text[code.get_outer_span(frame)[1] : code.get_end(selection)]
        if isinstance(frame, ast.Name):
            has_inline_mask = not isinstance(selection, ast.Subscript) or not isinstance(selection.slice, ast.Name)
            if not isinstance(base, ast.Name) or not has_inline_mask or "\n" in dedup_text:
                continue
            filter_text = re.sub(rf"(?<![\w.\"']){frame.id}(?=[.\[])", base.id, filter_text)
        yield [Edit(start, end, filter_text), Edit(code.get_outer_span(frame)[1], code.get_end(selection), dedup_text)]


def _get_filtered_frame(selection: ast.expr) -> ast.expr | None:
    frame = get_receiver(selection)
    return get_receiver(frame) if get_name(frame) == "loc" else frame
