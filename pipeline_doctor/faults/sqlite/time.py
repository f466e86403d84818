"""Faults in dates and periods."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from pipeline_doctor.faults.registry import Edit, fault
from pipeline_doctor.faults.sqlite.code import SqlCode
from pipeline_doctor.faults.sqlite.constructs import find_date_modifiers
from pipeline_doctor.faults.sqlite.span import TokenSpan
from pipeline_doctor.faults.sqlite.tokens import OPERAND


@fault("sql", "time", id="between_loses_last_day")
def exclude_last_day(code: SqlCode) -> Iterator[Edit | list[Edit]]:
    """Timestamps are compared with a date-only upper bound, which excludes the last day."""
    for comparison in code.find_operators("<", "<=", "BETWEEN"):
        value = comparison.left_operand
        bound = (
            comparison.right_operand.next_token.right_operand
            if comparison.words == "BETWEEN"
            else comparison.right_operand
        )
        if comparison.words == "<":
            if last_day := _format_previous_day(bound):
                yield [comparison.replace_text("<="), bound.replace_text(last_day)]
        elif re.fullmatch(r"[\d-]{10}[ T]23:59:59[.\d]*", bound.string_value):
            yield bound.replace_text(f"'{bound.string_value[:10]}'")
        elif bound.words.endswith("|| ' 23:59:59'"):
            yield bound.next_token.previous_token.previous_token.extend_to(bound).delete_text()
        elif (value.function_name == "DATE" and len(value.arguments) == 1) or (
            value.function_name == "SUBSTR" and value.words.endswith(", 1 , 10 )")
        ):
            yield value.replace_with_child(value.arguments[0])


def _format_previous_day(bound: TokenSpan) -> str:
    """Return SQL for the day before the exclusive `bound`, or an empty string if `bound` is not a date."""
    if bound.function_name in ("DATE", "DATETIME") and bound.arguments[-1].string_value.lower() in (
        "+1 day",
        "+1 days",
        "1 day",
    ):
        if len(bound.arguments) == 2 and bound.arguments[0].precedence == OPERAND:
            return bound.arguments[0].text
        return f"{bound.first_token.extend_to(bound.arguments[-2]).text})"
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"\d{4}-\d\d-\d\d", bound.string_value):
            return f"'{date.fromisoformat(bound.string_value) - timedelta(days=1)}'"
    return ""


@fault("sql", "time", id="sql_date_modifier_dropped")
def drop_date_modifier(code: SqlCode) -> Iterator[Edit]:
    """A date modifier is missing, such as a grace period or `start of month`."""
    return (modifier.remove_from_list(call.arguments) for call, modifier in find_date_modifiers(code))
