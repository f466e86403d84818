"""Faults in incremental loads and slowly changing dimensions."""

import re
from collections.abc import Iterator

from pipeline_doctor.faults.registry import Edit, fault
from pipeline_doctor.faults.sqlite.code import SqlCode
from pipeline_doctor.faults.sqlite.constructs import (
    INEQUALITY_OPERATORS,
    find_coalesce_calls,
    find_date_modifiers,
    find_names,
    find_null_guards,
    iter_result_columns,
)
from pipeline_doctor.faults.sqlite.span import TokenSpan

_INGESTION_NAME = re.compile(r"load|ingest|receiv|arriv|sync|land|extract|insert")
_TIMESTAMP_NAME = re.compile(r"(_at|_ts|_time|_date|_on|timestamp)$")
_WATERMARK_NAME = re.compile(r"mark|cursor|checkpoint|last_|max|load")
_PERIOD_END_NAME = re.compile(r"(^|_)(to|until|end|ends|ended|expires|expiry|thru|through)(_|$)")


@fault("sql", "incremental", id="watermark_misses_late_rows")
def skip_late_rows(code: SqlCode) -> Iterator[Edit]:
    """The watermark uses event time or has no lookback, so late rows are never loaded."""
    for comparison in code.find_operators(">", ">="):
        column = comparison.left_operand
        watermark = comparison.right_operand
        if _INGESTION_NAME.search(column.name) and _TIMESTAMP_NAME.search(column.name):
            for event_time in _find_event_times(column)[:1]:
                yield column.replace_text(event_time.text)
        for call, modifier in find_date_modifiers(code):
            if (
                watermark.contains_span(call)
                and modifier.string_value.startswith("-")
                and _WATERMARK_NAME.search(watermark.words.lower())
            ):
                yield modifier.remove_from_list(call.arguments)


def _find_event_times(ingestion_time: TokenSpan) -> list[TokenSpan]:
    """Return the other timestamp columns selected from the same table as `ingestion_time`."""
    qualifier = ingestion_time.words.rpartition(".")[0]
    return [
        value
        for _, value, _ in iter_result_columns(ingestion_time.enclosing_select)
        if _TIMESTAMP_NAME.search(value.name)
        and not _INGESTION_NAME.search(value.name)
        and value.words.rpartition(".")[0] == qualifier
    ]


@fault("sql", "incremental", id="scd_open_row_missed")
def exclude_current_version(code: SqlCode) -> Iterator[Edit]:
    """A validity condition excludes the current version, whose end date is null."""
    for column, comparison, edit in find_null_guards(code):
        if _PERIOD_END_NAME.search(column.name) and any(comparison.iter_top_level(*INEQUALITY_OPERATORS)):
            yield edit
    for call, value, fallback in find_coalesce_calls(code):
        if re.match(r"(9999|2999|2[12]\d\d|2099)-", fallback.string_value):
            yield call.replace_with_child(value)


@fault("sql", "incremental", id="scd_boundary_matches_twice")
def include_period_end(code: SqlCode) -> Iterator[Edit]:
    """Both bounds of a validity period are inclusive, so a fact on the boundary matches two versions."""
    for comparison in code.find_operators("<", ">"):
        end = comparison.right_operand if comparison.words == "<" else comparison.left_operand
        if any(_PERIOD_END_NAME.search(name.name) for name in find_names(end)):
            yield comparison.replace_text(f"{comparison.words}=")
