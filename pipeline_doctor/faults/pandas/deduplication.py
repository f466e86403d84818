"""Faults in deduplication."""

from collections.abc import Iterator

from pipeline_doctor.faults.pandas.code import Edits, PythonCode
from pipeline_doctor.faults.pandas.idioms import (
    find_groupby,
    find_preceding_sort,
    find_row_selections,
    remove_each_item,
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


@fault("pandas", "deduplication", id="dedup_keeps_stale")
def remove_dedup_sort(code: PythonCode) -> Iterator[Edits]:
    """Deduplication uses input order instead of version order."""
    for call in find_row_selections(code):
        if sort := find_preceding_sort(code, call):
            yield code.remove_chain_link(sort)


@fault("pandas", "deduplication", id="dedup_includes_load_column")
def remove_dedup_subset(code: PythonCode) -> Iterator[Edits]:
    """Deduplication compares all columns, so duplicates that differ in load metadata remain."""
    for call in code.find_method_calls("drop_duplicates", "duplicated"):
        yield code.remove_argument(call, "subset", 0)


@fault("pandas", "deduplication", id="last_stitches_rows")
def deduplicate_per_column(code: PythonCode) -> Iterator[Edits]:
    """`groupby().last()` takes each column's last non-null value, which restores cleared values."""
    for call in code.find_method_calls("drop_duplicates"):
        key = get_argument(call, "subset", 0)
        keep = get_string(get_argument(call, "keep"))
        if key and (keep == "last" or find_preceding_sort(code, call)) and not get_argument(call, "inplace"):
            yield code.replace_method_call(
                call, f"groupby({code.format_operand(key)}, as_index=False).{'last' if keep == 'last' else 'first'}()"
            )
    for call in code.find_method_calls("head", "tail"):
        groupby = find_groupby(code, call)
        if groupby and groupby is get_receiver(call) and get_number(get_argument(call, "n", 0)) == 1:
            as_index_edits = [] if get_argument(groupby, "as_index") else code.add_argument(groupby, "as_index=False")
            yield as_index_edits + code.replace_method_call(call, "last()" if get_name(call) == "tail" else "first()")


@fault("pandas", "deduplication", id="dedup_removed")
def remove_deduplication(code: PythonCode) -> Iterator[Edits]:
    """Duplicate rows are not removed."""
    for call in code.find_method_calls("drop_duplicates"):
        follows_sort = get_name(get_receiver(call)) == "sort_values"
        yield code.remove_chain_link(call, get_receiver(call) if follows_sort else None)


@fault("pandas", "deduplication", id="dedup_keeps_wrong_end")
def flip_dedup_keep(code: PythonCode) -> Iterator[Edits]:
    """Deduplication keeps the first row of a key instead of the last, or the reverse."""
    opposite = {
        "first": "last",
        "last": "first",
        "head": "tail",
        "tail": "head",
        "idxmax": "idxmin",
        "idxmin": "idxmax",
    }
    for call in [*find_row_selections(code), *code.find_method_calls("idxmax", "idxmin")]:
        if get_name(call) in opposite:
            yield code.rename_attribute(call, opposite[get_name(call)])
        elif get_name(call) != "nth":
            keep = get_literal(get_argument(call, "keep", 1))
            yield code.set_argument(call, "keep", 1, "first" if keep == "last" else "last")


@fault("pandas", "deduplication", id="dedup_key_too_narrow")
def drop_dedup_key(code: PythonCode) -> Iterator[Edits]:
    """A deduplication key column is missing, so distinct rows are removed."""
    for call in code.find_method_calls("drop_duplicates", "duplicated"):
        yield from remove_each_item(code, get_argument(call, "subset", 0))
