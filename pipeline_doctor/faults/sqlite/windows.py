"""Faults in window functions."""

from collections.abc import Iterator

from pipeline_doctor.faults.registry import Edit, fault
from pipeline_doctor.faults.sqlite.code import SqlCode
from pipeline_doctor.faults.sqlite.constructs import WindowDefinition, find_windows
from pipeline_doctor.faults.sqlite.span import TokenSpan

_POSITIONAL_FUNCTIONS = (
    "ROW_NUMBER",
    "RANK",
    "DENSE_RANK",
    "NTILE",
    "LAG",
    "LEAD",
    "FIRST_VALUE",
    "LAST_VALUE",
    "NTH_VALUE",
)


@fault("sql", "windows", id="running_total_ties")
def remove_tie_breaker(code: SqlCode) -> Iterator[Edit]:
    """A running total has no tie-breaker and the default frame, so tied rows share one total."""
    for window in find_windows(code):
        is_cumulative = window.frame.words in (
            "",
            "ROWS UNBOUNDED PRECEDING",
            "ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW",
        )
        if window.order and is_cumulative and not _is_used_by(code, window, *_POSITIONAL_FUNCTIONS):
            first_key = window.order.split_on(",")[0]
            if remainder := first_key.next_token.extend_to(window.span):
                yield remainder.delete_text()


@fault("sql", "windows", held_out=True, id="last_value_default_frame")
def remove_window_frame(code: SqlCode) -> Iterator[Edit]:
    """LAST_VALUE uses the default frame, which ends at the current row."""
    for window in find_windows(code):
        spans_partition = window.frame.words.endswith("UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING")
        if spans_partition and window.order and _is_used_by(code, window, "LAST_VALUE"):
            yield window.frame.delete_text()


@fault("sql", "windows", id="rank_keeps_ties")
def replace_row_number_with_rank(code: SqlCode) -> Iterator[list[Edit]]:
    """RANK without a tie-breaker replaces ROW_NUMBER, so all tied rows are selected."""
    for window in find_windows(code):
        tie_break = window.order.split_on(",")[0].next_token.extend_to(window.order)
        for function in _find_window_functions(code, window):
            if function.words == "ROW_NUMBER" and window.order:
                yield [function.replace_keyword("RANK"), *([tie_break.delete_text()] if tie_break else [])]


@fault("sql", "windows", id="sql_partition_key_dropped")
def drop_partition_key(code: SqlCode) -> Iterator[Edit]:
    """A PARTITION BY key is missing, so a window spans several groups."""
    for window in find_windows(code):
        keys = window.partition.split_on(",")
        if len(keys) > 1:
            yield from (key.remove_from_list(keys) for key in keys)
        elif window.partition:
            yield window.partition.previous_token.extend_to(window.partition).delete_text()


@fault("sql", "windows", id="sql_window_order_flipped")
def flip_window_order(code: SqlCode) -> Iterator[Edit]:
    """A window is sorted in the wrong direction."""
    for window in find_windows(code):
        if window.order:
            key = window.order.previous_token.right_operand
            if key.next_token.words == "DESC":
                yield key.next_token.delete_text()
            elif key.next_token.words == "ASC":
                yield key.next_token.replace_keyword("DESC")
            else:
                yield Edit(key.end, key.end, code.match_keyword_case(" DESC"))


def _find_frame_lengths(window: WindowDefinition) -> list[TokenSpan]:
    return [
        keyword.previous_token
        for keyword in window.frame.iter_top_level("PRECEDING")
        if keyword.previous_token.words.isdecimal()
    ]


@fault("sql", "windows", id="sql_frame_off_by_one")
def extend_window_frame(code: SqlCode) -> Iterator[Edit]:
    """A window frame starts one row or unit too early."""
    for window in find_windows(code):
        yield from (length.replace_text(str(int(length.words) + 1)) for length in _find_frame_lengths(window)[:1])


@fault("sql", "windows", id="sql_rolling_rows_not_days")
def replace_range_with_rows(code: SqlCode) -> Iterator[Edit]:
    """A frame uses ROWS instead of RANGE, so it extends too far after missing dates."""
    for window in find_windows(code):
        if _find_frame_lengths(window) and window.frame.first_token.words == "RANGE":
            yield window.frame.first_token.replace_keyword("ROWS")


@fault("sql", "windows", id="sql_lag_lead_swapped")
def swap_lag_and_lead(code: SqlCode) -> Iterator[Edit]:
    """LEAD replaces LAG, or the reverse."""
    return (
        call.first_token.replace_keyword("LEAD" if call.function_name == "LAG" else "LAG")
        for call in code.find_calls("LAG", "LEAD")
    )


def _find_window_functions(code: SqlCode, window: WindowDefinition) -> Iterator[TokenSpan]:
    """Yield the name token of each positional function that is computed over `window`."""
    leading_keyword = window.span.previous_token.previous_token
    for call in code.find_calls(*_POSITIONAL_FUNCTIONS):
        references_by_name = (
            leading_keyword.words == "AS"
            and call.next_token.next_token.name == leading_keyword.previous_token.name
            and call.enclosing_select == leading_keyword.enclosing_select
        )
        if call.next_token == leading_keyword or references_by_name:
            yield call.first_token


def _is_used_by(code: SqlCode, window: WindowDefinition, *functions: str) -> bool:
    return any(function.words in functions for function in _find_window_functions(code, window))
