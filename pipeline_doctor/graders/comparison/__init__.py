"""Table comparison, as pure functions of Arrow tables."""

from pipeline_doctor.graders.comparison.tables import (
    TableComparison,
    are_tables_equal,
    compare_tables,
    find_unmatched_rows,
)
from pipeline_doctor.graders.comparison.tolerance import ABSOLUTE_TOLERANCE, MAX_TOLERANCE, RELATIVE_TOLERANCE

__all__ = [
    "ABSOLUTE_TOLERANCE",
    "MAX_TOLERANCE",
    "RELATIVE_TOLERANCE",
    "TableComparison",
    "are_tables_equal",
    "compare_tables",
    "find_unmatched_rows",
]
