"""Faults in the names and order of result columns."""

import re
from collections.abc import Iterator
from itertools import pairwise

from pipeline_doctor.faults.registry import Edit, fault
from pipeline_doctor.faults.sqlite.code import SqlCode
from pipeline_doctor.faults.sqlite.constructs import ResultColumn, find_names, is_recursive, iter_result_columns
from pipeline_doctor.faults.sqlite.tokens import COMPOUND_OPERATORS

_SYNONYMS = {"at": "time", "on": "date", "id": "key", "rate": "ratio", "pct": "percent", "cents": "minor"}
_COLUMN_TYPE_PATTERNS = (
    r"(^|_)(id|key|no)$",
    r"(_at|_on|_ts|date|day|month|time)$",
    r"(code|name|type|kind|status|source|channel|currency|region|country|sku|warehouse|site|store)$",
)


@fault("sql", "schema_drift", id="output_column_misnamed")
def rename_output_column(code: SqlCode) -> Iterator[Edit]:
    """A result column has the wrong alias."""
    for select in [select for select in code.selects if select.scope == code.root_span][:1]:
        referenced_names = {
            name.name for name in find_names(select.get_clause("SELECT").next_token.extend_to(code.root_span))
        }
        unreferenced_columns = [
            item
            for item in iter_result_columns(select)
            if item.alias.name.isidentifier() and item.alias.name not in referenced_names
        ]
        # Renaming any alias has the same effect, so one site is enough.
        yield from (item.alias.replace_text(_choose_new_alias(item)) for item in unreferenced_columns[-1:])


def _choose_new_alias(item: ResultColumn) -> str:
    """Return a plausible new alias for `item`, with the same quoting and letter case."""
    name = item.alias.name
    stem, _, suffix = name.rpartition("_")
    if stem and suffix in _SYNONYMS:
        new_name = f"{stem}_{_SYNONYMS[suffix]}"
    elif name.startswith("total_"):
        new_name = f"{name.removeprefix('total_')}_total"
    elif item.value.function_name == "COUNT":
        new_name = f"num_{name}"
    else:
        new_name = f"total_{name}" if "SUM (" in item.value.words and "/" not in item.value.words else f"{name}_value"
    original_name = item.alias.text.strip('"`[]')
    return item.alias.text.replace(original_name, new_name.upper() if original_name.isupper() else new_name)


@fault("sql", "schema_drift", id="union_by_position")
def swap_union_columns(code: SqlCode) -> Iterator[list[Edit]]:
    """Two columns are swapped in one operand of a UNION, which matches columns by position."""
    for select in code.selects:
        if (
            select.previous_token.words in COMPOUND_OPERATORS
            and not is_recursive(select)
            and not select.get_clause("GROUP BY")
        ):
            pairs = [
                (first, second)
                for first, second in pairwise(iter_result_columns(select))
                if _have_similar_types(first, second)
            ]
            for first, second in pairs[-2:]:
                yield [first.span.replace_text(second.span.text), second.span.replace_text(first.span.text)]


def _have_similar_types(*pair: ResultColumn) -> bool:
    """Return whether the names of the columns in `pair` suggest the same type of value."""
    column_types = set()
    for item in pair:
        name = (item.alias or item.value).name
        if not name or item.value.string_value:
            return False
        column_types.add(next((pattern for pattern in _COLUMN_TYPE_PATTERNS if re.search(pattern, name)), "measure"))
    return len(column_types) == 1 and not all(item.value.is_number for item in pair)
