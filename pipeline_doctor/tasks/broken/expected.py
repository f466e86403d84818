"""Known-good tables: reading them, and comparing them with what a pipeline publishes."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.engines.columns import NON_TEXT_MARKER, TEXT_TYPE
from pipeline_doctor.graders.comparison import are_tables_equal, find_unmatched_rows
from pipeline_doctor.pipelines.manifest import Source
from pipeline_doctor.pipelines.readers import read_source
from pipeline_doctor.pipelines.readers.usage import SourceUsage

DELIMITED_SUFFIXES = {".csv", ".tsv"}
DATABASE_SUFFIXES = {".sqlite", ".sqlite3", ".db"}
GRID_OPTIONS = {"header_row": 1, "footer_rows": 0, "total_rows": "keep"}
"""A program wrote the file, so it has no title, and a row of totals belongs to the table."""


@dataclass(frozen=True, kw_only=True)
class ExpectedTable:
    table: pa.Table
    text_table: pa.Table | None = None
    """The unparsed cells of a delimited file, which cannot distinguish 7 from "7", or null from an empty string."""
    ignored_columns: frozenset[str] = frozenset()

    def align_tables(self, actual: pa.Table) -> tuple[pa.Table, pa.Table]:
        """Return `actual` and the expected table, without the differences that the file's format cannot express."""
        actual = drop_columns(actual, self.ignored_columns)
        expected = drop_columns(self.table, self.ignored_columns)
        for index, name in enumerate(actual.column_names):
            if self.text_table is not None and name in expected.column_names and actual[name].type == TEXT_TYPE:
                texts = pc.utf8_ltrim(actual[name], NON_TEXT_MARKER)
                actual = actual.set_column(index, name, pc.if_else(pc.equal(texts, ""), None, texts))
                expected = expected.set_column(expected.column_names.index(name), name, self.text_table[name])
        return actual, expected

    def describe_mismatch(self, actual: pa.Table | None) -> str:
        """Return counts and column names, but no value. Return an empty string if `actual` is the expected table."""
        if actual is None:
            return "it is not produced"
        actual, expected = self.align_tables(actual)
        if are_tables_equal(actual, expected) or not (actual.num_columns or expected.num_columns):
            return ""
        if unshared_names := sorted(set(actual.column_names) ^ set(expected.column_names)):
            return f"only one of it and the expected table has the columns {', '.join(unshared_names)}"
        extra_indices, missing_indices = find_unmatched_rows(actual, expected)
        return (
            f"{len(missing_indices):,} of {len(expected):,} expected rows are missing, "
            f"and {len(extra_indices):,} of its {len(actual):,} rows are not expected"
        )

    def find_missing_rows(self, actual: pa.Table | None) -> pa.Table:
        """Return the expected rows that `actual` lacks."""
        if actual is None:
            return self.table
        actual, expected = self.align_tables(actual)
        if not expected.num_columns or not set(expected.column_names) <= set(actual.column_names):
            return self.table
        return self.table.take(find_unmatched_rows(actual, expected)[1])


def drop_columns(table: pa.Table, names: frozenset[str]) -> pa.Table:
    """Return `table` without those of `names` that it has."""
    return table.select([name for name in table.column_names if name not in names])


def read_expected_table(directory: Path, section: str, name: str, path: str) -> ExpectedTable:
    """Read the file `path` of the published table `name`. Errors name the manifest entry `section`.`name`."""
    suffixes = {suffix.lower() for suffix in Path(path).suffixes[-2:]}
    source = Source(path=path, table=name if suffixes & DATABASE_SUFFIXES else None)
    if suffixes & {*DELIMITED_SUFFIXES, ".xlsx"}:
        source = source.model_copy(update=GRID_OPTIONS)
    usage = SourceUsage().add_text_use(["*"])
    table = read_source(directory, name, source, section, usage=usage)
    if not suffixes & DELIMITED_SUFFIXES:
        return ExpectedTable(table=table)
    text_source = source.model_copy(update={"types": dict.fromkeys(table.column_names, "text")})
    return ExpectedTable(table=table, text_table=read_source(directory, name, text_source, section, usage=usage))
