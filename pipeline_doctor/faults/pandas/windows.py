"""Faults in window operations."""

import ast
import re
from collections.abc import Iterator

from pipeline_doctor.faults.pandas.code import Edits, PythonCode
from pipeline_doctor.faults.pandas.idioms import find_groupby, find_preceding_sort, find_row_selections
from pipeline_doctor.faults.pandas.syntax import get_argument, get_literal, get_name, get_number, get_string, iter_chain
from pipeline_doctor.faults.registry import fault

_OFFSET_METHODS = ("shift", "diff", "pct_change")
_CUMULATIVE_METHODS = ("cumsum", "cummax", "cummin", "cumprod")
_WINDOW_METHODS = (*_OFFSET_METHODS, *_CUMULATIVE_METHODS, "cumcount", "ffill", "bfill", "rolling", "expanding", "ewm")
_DURATION = re.compile(r"(\d{1,6})(D|d|h|min|s)")


def _remove_groupby(code: PythonCode, *names: str) -> Iterator[Edits]:
    for call in code.find_method_calls(*names):
        groupby = find_groupby(code, call)
        if groupby is not None and groupby in iter_chain(call):
            yield code.remove_chain_link(groupby)


@fault("pandas", "windows", id="fill_crosses_groups")
def fill_across_groups(code: PythonCode) -> Iterator[Edits]:
    """A null is filled from the rows of another entity."""
    yield from _remove_groupby(code, "ffill", "bfill")
    for call in code.find_method_calls("ffill"):
        if find_groupby(code, call) and not any(code.iter_following_links(call)):
            yield code.append_text(call, ".bfill()")


@fault("pandas", "windows", id="shift_crosses_groups")
def shift_across_groups(code: PythonCode) -> Iterator[Edits]:
    """An entity's first row is compared with the previous entity's last row."""
    yield from _remove_groupby(code, *_OFFSET_METHODS)


@fault("pandas", "windows", held_out=True, id="running_total_crosses_groups")
def accumulate_across_groups(code: PythonCode) -> Iterator[Edits]:
    """A cumulative value or rank is not reset for each entity."""
    yield from _remove_groupby(code, *_CUMULATIVE_METHODS, "rank")


@fault("pandas", "windows", id="rolling_rows_not_days")
def use_row_count_window(code: PythonCode) -> Iterator[Edits]:
    """A rolling window counts rows instead of time, so it extends too far after missing dates."""
    for call in code.find_method_calls("rolling"):
        window = code.resolve_variable(get_argument(call, "window", 0))
        if window and (duration := _DURATION.fullmatch(get_string(window))):
            min_periods_edits = [] if get_argument(call, "min_periods", 1) else code.add_argument(call, "min_periods=1")
            yield code.set_value(window, int(duration[1])) + min_periods_edits


@fault("pandas", "windows", id="window_length_wrong")
def extend_window(code: PythonCode) -> Iterator[Edits]:
    """A window, lag or top-N length is off by one."""
    options = {
        "rolling": "window",
        "ewm": "span",
        "ffill": "limit",
        "bfill": "limit",
        **dict.fromkeys(_OFFSET_METHODS, "periods"),
    }
    options |= dict.fromkeys(("head", "tail", "nlargest", "nsmallest"), "n")
    for call in code.find_method_calls(*options):
        length = code.resolve_variable(get_argument(call, options[get_name(call)], 0))
        if length and (duration := _DURATION.fullmatch(get_string(length))):
            yield code.set_value(length, f"{int(duration[1]) + 1}{duration[2]}")
        elif length and (row_count := get_number(length)):
            yield code.set_value(length, row_count + 1 if row_count > 0 else row_count - 1)


@fault("pandas", "windows", held_out=True, id="window_unsorted")
def remove_window_sort(code: PythonCode) -> Iterator[Edits]:
    """A window operation runs on unsorted rows."""
    for call in code.find_method_calls(*_WINDOW_METHODS):
        if sort := find_preceding_sort(code, call):
            yield code.remove_chain_link(sort)


@fault("pandas", "windows", id="sort_direction_flipped")
def flip_sort_direction(code: PythonCode) -> Iterator[Edits]:
    """Rows are sorted or ranked in the wrong direction."""
    order_dependent_calls = [*find_row_selections(code), *code.find_method_calls(*_WINDOW_METHODS, "head", "tail")]
    sorts = dict.fromkeys(sort for call in order_dependent_calls if (sort := find_preceding_sort(code, call)))
    for call in [*sorts, *code.find_method_calls("rank")]:
        ascending = get_argument(call, "ascending")
        if isinstance(ascending, ast.List):
            yield from (code.set_value(flag, not get_literal(flag)) for flag in ascending.elts)
        elif get_literal(ascending) is False:
            yield code.remove_argument(call, "ascending")
        else:
            yield code.set_argument(call, "ascending", None, False)
    for call in code.find_method_calls("nlargest", "nsmallest"):
        yield code.rename_attribute(call, "nsmallest" if get_name(call) == "nlargest" else "nlargest")
