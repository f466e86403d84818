"""Finds candidate join and grouping keys in the text of stage code. `links` confirms them on the data."""

import re
from collections.abc import Container, Iterable

from pipeline_doctor.engines.registry import get_engine
from pipeline_doctor.pipelines.model import Stage

GROUPING_PATTERN = re.compile(
    r"\b(?:groupby|drop_duplicates|duplicated|partition\s+by|group\s+by)\b\s{0,99}([^)\n]{0,300})"
)


class JoinKeyHints:
    """The columns that `stages` group by, and those that the stages with unresolved lineage appear to join on.

    Column names are compared case-insensitively.
    """

    def __init__(self, stages: Iterable[Stage], unresolved_stage_ids: Container[str]) -> None:
        self._column_pairs: set[frozenset[str]] = set()
        grouping_clauses = []
        for stage in stages:
            if stage.id in unresolved_stage_ids:
                self._column_pairs.update(
                    map(frozenset, get_engine(stage.engine).dialect.find_column_pairs(stage.code))
                )
            grouping_clauses += GROUPING_PATTERN.findall(stage.code.lower())
        self._grouping_text = "\n".join(grouping_clauses)

    def are_columns_joined(self, left_column: str, right_column: str) -> bool:
        """Return whether the code joins on the two columns, or renames one to the other."""
        return frozenset((left_column.lower(), right_column.lower())) in self._column_pairs

    def is_grouping_column(self, column: str) -> bool:
        return re.search(rf"(?<!\w){re.escape(column.lower())}(?!\w)", self._grouping_text) is not None
