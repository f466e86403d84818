"""Finds the columns of a published or expected table that would reveal a withheld or masked source column.

Lineage alone is insufficient: it describes the broken code, and an expected table came from other code.
"""

from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.pipelines.model import Pipeline
from pipeline_doctor.tasks.custom.lineage.model import get_origins
from pipeline_doctor.tasks.custom.privacy.policy import ProtectedSources
from pipeline_doctor.tasks.custom.privacy.surrogates import Treatment
from pipeline_doctor.tasks.custom.source_data import SourceTables
from pipeline_doctor.tasks.custom.table_columns import decode_column

WORD_SEPARATOR_PATTERN = r"[^\pL\pN]+"
COMMON_NUMBER_PATTERN = r"^\d{0,2}$"
MAX_COMMON_INTEGER = 1_000
"""Counts and ranks up to this value occur in unrelated columns by chance."""


class PrivateColumnFinder:
    """`batches` are the real tables that `sources` protects."""

    def __init__(self, pipeline: Pipeline, sources: ProtectedSources, batches: Sequence[SourceTables]) -> None:
        self._lineage = sources.lineage
        self._private = {column for column, treatment in sources.treatments.items() if treatment != Treatment.REAL}
        public = sources.treatments.keys() - self._private if self._private else set()
        self._private_names = {column.name.lower() for column in self._private}
        self._public_names = {column.name.lower() for column in public}
        private_values, public_values = (
            [decode_column(batch[column.source][column.name]) for column in columns for batch in batches]
            for columns in (self._private, public)
        )
        public_values.append(pa.chunked_array([[stage.code for stage in pipeline.stages]]))
        self._private_words = _subtract_values(
            _split_words(filter(_is_text, private_values)), _split_words(public_values)
        )
        distinctive_values = (values for values in private_values if not _is_serial_number(values))
        self._private_values = _subtract_values(_format_values(distinctive_values), _format_values(public_values))

    def find_columns(self, table_name: str, table: pa.Table) -> frozenset[str]:
        """Return the private columns of `table`, a version of the published table `table_name`."""
        if not self._private:
            return frozenset()
        return frozenset(
            name for name in table.column_names if self._is_private(table_name, name, decode_column(table[name]))
        )

    def _is_private(self, table_name: str, name: str, values: pa.ChunkedArray) -> bool:
        origins = get_origins(self._lineage.tables[table_name], name)
        has_private_name = name.lower() in self._private_names and name.lower() not in self._public_names
        if origins & self._private or (has_private_name and not origins) or not _is_castable(values):
            return True
        if _is_text(values):
            return bool(pc.is_in(_split_words([values]), self._private_words).true_count) or self._has_copies(values)
        if pa.types.is_integer(values.type) and (pc.max(values).as_py() or 0) <= MAX_COMMON_INTEGER:
            return False
        return self._has_copies(values)

    def _has_copies(self, values: pa.ChunkedArray) -> bool:
        """Return whether at least half of the distinct `values` occur only in private columns."""
        texts = _format_values([values])
        return bool(0 < len(texts) <= 2 * pc.is_in(texts, self._private_values).true_count)


def _is_text(values: pa.ChunkedArray) -> bool:
    return values.type in (pa.string(), pa.large_string())


def _is_serial_number(values: pa.ChunkedArray) -> bool:
    """Return whether `values` fill most of a range that starts near 0, and so contain any count or whole amount."""
    return pa.types.is_integer(values.type) and (pc.max(values).as_py() or 0) < 2 * len(pc.unique(values))


def _is_castable(values: pa.ChunkedArray) -> bool:
    return next(_cast_distinct_values([values]), None) is not None


def _cast_distinct_values(columns: Iterable[pa.ChunkedArray]) -> Iterator[pa.Array]:
    """Yield the distinct values of each column as text. Nested and binary columns have no such form."""
    for column in columns:
        try:
            yield pc.unique(column).drop_null().cast(pa.large_string())
        except pa.ArrowException:
            continue


def _format_values(columns: Iterable[pa.ChunkedArray]) -> pa.Array:
    texts = pc.unique(pa.chunked_array(list(_cast_distinct_values(columns)), pa.large_string()))
    return texts.filter(pc.invert(pc.match_substring_regex(texts, COMMON_NUMBER_PATTERN)))


def _split_words(columns: Iterable[pa.ChunkedArray]) -> pa.Array:
    words = pc.split_pattern_regex(pc.utf8_lower(_format_values(columns)), WORD_SEPARATOR_PATTERN).flatten()
    return _format_values([pa.chunked_array([words])])


def _subtract_values(values: pa.Array, excluded: pa.Array) -> pa.Array:
    return values.filter(pc.invert(pc.is_in(values, excluded)))
