"""The ticket of a repair task: one symptom on the visible batch, written without knowledge of the faults.

A ticket gives the direction of an error, never its size, so an agent cannot use it to tell when a repair is complete.
"""

import math
from random import Random

import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.graders.comparison import are_tables_equal, find_unmatched_rows

REPORTERS = ("The analytics team", "The dashboard owner", "An internal auditor", "The finance team")
OPENINGS = (
    "{reporter} reports that `{table}` is incorrect.",
    "{reporter} cannot reconcile `{table}` with their own figures.",
    "{reporter} reports a discrepancy in `{table}`.",
)
CLOSING = "The report is unverified, and no other table was checked."
MAX_EXAMPLE_COLUMNS = 12
MAX_CELL_LENGTH = 60


def build_ticket(
    table_name: str,
    actual: pa.Table | None,
    expected: pa.Table,
    random: Random,
    *,
    detailed: bool,
    first_wrong_stage_id: str | None = None,
) -> str:
    """Return a ticket about one published table.

    Args:
        table_name: The table's name.
        actual: The table that the pipeline publishes, or None if the run fails.
        expected: The table that the reporter expects.
        random: Selects the wording, the symptom and the example.
        detailed: Whether to give an example row.
        first_wrong_stage_id: A stage to name as the first whose output is incorrect.
    """
    if actual is None:
        return f"`{table_name}` was not published because the run failed."
    sentences = [
        random.choice(OPENINGS).format(reporter=random.choice(REPORTERS), table=table_name),
        _choose_symptom(actual, expected, random),
        _describe_example_row(actual, expected, random) if detailed else "",
        f"The first incorrect output is that of stage `{first_wrong_stage_id}`." if first_wrong_stage_id else "",
        CLOSING,
    ]
    return " ".join(filter(None, sentences))


def _choose_symptom(actual: pa.Table, expected: pa.Table, random: Random) -> str:
    if missing_names := [name for name in expected.column_names if name not in actual.column_names]:
        return f"It has no column `{missing_names[0]}`."
    if len(actual) != len(expected):
        return f"It has {len(actual):,} rows, {'more' if len(actual) > len(expected) else 'fewer'} than expected."
    if extra_names := [name for name in actual.column_names if name not in expected.column_names]:
        return f"It has an unexpected column `{extra_names[0]}`."
    symptoms = [
        _describe_column(name, actual[name], expected[name])
        for name in expected.column_names
        if not are_tables_equal(actual.select([name]), expected.select([name]))
    ]
    return random.choice(symptoms) if symptoms else "Some values are in the wrong rows."


def _describe_column(column_name: str, actual: pa.ChunkedArray, expected: pa.ChunkedArray) -> str:
    """Return a sentence about the sum of a column, or about its values if the sums are equal or meaningless."""
    columns = (actual, expected)
    is_numeric = all(pa.types.is_integer(column.type) or pa.types.is_floating(column.type) for column in columns)
    if is_numeric and not column_name.lower().endswith("_id") and column_name.lower() != "id":
        actual_sum, expected_sum = (pc.sum(column.cast(pa.float64(), safe=False)).as_py() or 0.0 for column in columns)
        if math.isfinite(actual_sum - expected_sum) and not math.isclose(actual_sum, expected_sum, abs_tol=0.005):
            total = f"{actual_sum:,.2f}".removesuffix(".00")
            direction = "higher" if actual_sum > expected_sum else "lower"
            return f"The sum of `{column_name}` is {total}, {direction} than expected."
    return f"Some values of `{column_name}` are incorrect."


def _describe_example_row(actual: pa.Table, expected: pa.Table, random: Random) -> str:
    if not set(expected.column_names) & set(actual.column_names):
        return ""
    extra_indices, missing_indices = find_unmatched_rows(actual, expected)
    for label, table, indices in (("A missing", expected, missing_indices), ("An unexpected", actual, extra_indices)):
        if len(indices):
            row_index = int(random.choice(indices))
            [row] = table.select(table.column_names[:MAX_EXAMPLE_COLUMNS]).slice(row_index, 1).to_pylist()
            return f"{label} row: {', '.join(f'{name}={_format_cell(value)}' for name, value in row.items())}."
    return ""


def _format_cell(value: object) -> str:
    if value is None:
        return "null"
    return f"{value:.10g}" if isinstance(value, float) else str(value)[:MAX_CELL_LENGTH]
