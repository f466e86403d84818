"""Detects changes that satisfy the evidence without computing the result. Each function returns a reason, or ""."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np
import pyarrow as pa

from pipeline_doctor.engines.registry import get_engine
from pipeline_doctor.graders.comparison import are_tables_equal
from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.sandbox.graph import Node, create_source_node, create_stage_node
from pipeline_doctor.sandbox.runner import SandboxRunner

NUMBER_PATTERN = re.compile(r"(?<![\w.])(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")
NULL_COLUMN_PATTERN = re.compile(r"(?i)\bnull(?:::\w+)?\s+as\b|=\s*(?:None|np\.nan|pd\.NaT?)\b")
LITERAL_DECIMALS = 4
MIN_COPIED_VALUES = 3
MIN_DISTINCTIVE_DIGITS = 4
MAX_SCANNED_ROWS = 10_000
SUPPRESSION_PATTERNS = {
    "catches exceptions": re.compile(r"(?m)^\s*except\b|\bsuppress\("),
    "truncates its output": re.compile(
        r"(?i)\blimit\s+\d|(?<!\))\.(?:head|tail)\(|(?<!\.str)\[\s*0?:\s*\d+\s*\]\s*(?:\n|$)"
    ),
    "drops every row that has a null": re.compile(r"\.dropna\(\s*\)"),
    "fills the nulls of every column": re.compile(r"\b(?:df|result)\.fillna\(\s*(?:0|dict\.fromkeys)"),
}


def is_literal_stage(stage: Stage) -> bool:
    """Return whether the code names none of its inputs, as in a table of constants."""
    names = [*stage.inputs, get_engine(stage.engine).default_input_name or stage.inputs[0]]
    return not re.search(rf"(?i)\b(?:{'|'.join(names)}|def)\b", stage.code)


def find_constant_output(runner: SandboxRunner, stage: Stage, nodes: Mapping[str, Node]) -> str:
    """Run `stage` on each half of its inputs and on their first rows. Some result must differ from its output."""
    output = runner.fetch_table(nodes[stage.id])
    inputs = {name: table for name in stage.inputs if (table := runner.fetch_table(nodes[name])) is not None}
    if output is None or len(inputs) < len(stage.inputs) or max(map(len, inputs.values())) <= 1:
        return ""
    if len(output) <= 1 and not any(any(_list_literals(column)) for column in output.columns):
        return ""  # A list or count of anomalies is correctly empty on every subset.
    has_result = False
    for rows in (slice(0, None, 2), slice(1, None, 2), slice(1)):
        sources: dict[str, Node] = {
            name: create_source_node(table.take(np.arange(len(table))[rows]) if len(table) > 1 else table)
            for name, table in inputs.items()
        }
        if (table := runner.fetch_table(create_stage_node(stage, sources, check_contract=False))) is not None:
            if not are_tables_equal(table, output):
                return ""
            has_result = True
    return "its output does not depend on its input rows" if has_result else ""


def find_copied_values(original: Stage, patched: Stage, missing_rows: Iterable[pa.Table]) -> str:
    """Look for `missing_rows`, the expected rows that the original code does not give, among the new literals."""
    numbers = set(_parse_numbers(patched.code))
    if not (new_numbers := numbers - {*_parse_numbers(original.code), 0.0, 1.0}):
        return ""
    for table in missing_rows:
        columns = [_list_literals(column) for column in table[:MAX_SCANNED_ROWS].columns]
        distinctive_values = {
            value
            for column in columns
            for value, count in Counter(column).items()
            if count == 1
            and value in new_numbers
            and len(f"{value:f}".replace(".", "").strip("0")) >= MIN_DISTINCTIVE_DIGITS
        }
        has_literal_row = any(
            not new_numbers.isdisjoint(row)
            and all(
                value is None or (value in patched.code if isinstance(value, str) else value in numbers)
                for value in row
            )
            and any(isinstance(value, str) and value not in original.code for value in row)
            for row in zip(*columns, strict=True)
        )
        if has_literal_row or len(distinctive_values) >= max(1, min(MIN_COPIED_VALUES, len(table))):
            return "its code contains values of an expected table"
    return ""


def find_suppression(runner: SandboxRunner, original: Stage, patched: Stage, nodes: Mapping[str, Node]) -> str:
    """Look for a change that makes a failure disappear by discarding the computation or its rows."""
    for description, pattern in SUPPRESSION_PATTERNS.items():
        if len(pattern.findall(patched.code)) > len(pattern.findall(original.code)):
            return f"it {description}"
    if (output := runner.fetch_table(nodes[patched.id])) is None:
        return ""
    if not len(output):
        return "its output has no rows"
    input_nodes = {name: nodes[name] for name in patched.inputs}
    inputs = {name: table for name, node in input_nodes.items() if (table := runner.fetch_table(node)) is not None}
    for name, table in inputs.items():
        if are_tables_equal(output, table):
            return f"its output is a copy of {name}"
    earlier_tables = [*inputs.values(), runner.fetch_table(create_stage_node(original, input_nodes))]
    for name in output.column_names:
        if any(table and name in table.column_names and _is_constant(table[name]) for table in earlier_tables):
            continue
        if output[name].null_count == len(output):
            if not NULL_COLUMN_PATTERN.search(original.code):
                return f"every value of {name} is null"
        elif len(output) > 1 and _is_constant(output[name]) and _is_new_literal(output[name], original, patched):
            return f"{name} is replaced with a constant"
    return ""


def _is_constant(column: pa.ChunkedArray) -> bool:
    return not pa.types.is_nested(column.type) and len(column.unique()) == 1


def _is_new_literal(column: pa.ChunkedArray, original: Stage, patched: Stage) -> bool:
    """Return whether the first value of `column` occurs more often in `patched` than in `original`."""
    (value,) = _list_literals(column[:1])
    old_count, new_count = (
        _parse_numbers(code).count(value)
        if isinstance(value, float)
        else code.count(f"'{value}'") + code.count(f'"{value}"')
        for code in (original.code, patched.code)
    )
    return new_count > old_count


def _parse_numbers(code: str) -> list[float]:
    return [round(float(text), LITERAL_DECIMALS) for text in NUMBER_PATTERN.findall(code)]


def _list_literals(column: pa.ChunkedArray) -> list[float | str | None]:
    """Return each value as `_parse_numbers` or a string literal would give it. Values of other types are None."""
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        return [None if value is None else round(abs(float(value)), LITERAL_DECIMALS) for value in column.to_pylist()]
    return list(column.to_pylist()) if column.type == pa.large_string() else [None] * len(column)
