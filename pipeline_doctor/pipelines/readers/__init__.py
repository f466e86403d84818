"""Reads a pipeline's data files into Arrow tables. The files are untrusted, and are never modified."""

import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pyarrow as pa

from pipeline_doctor.pipelines import loader
from pipeline_doctor.pipelines.manifest import MANIFEST_FILENAME, Source
from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.pipelines.readers.concatenation import concatenate_raw_tables, concatenate_tables
from pipeline_doctor.pipelines.readers.context import RawTable, ReadContext, ReadLog
from pipeline_doctor.pipelines.readers.delimited import read_delimited
from pipeline_doctor.pipelines.readers.excel import read_excel
from pipeline_doctor.pipelines.readers.inference import infer_table
from pipeline_doctor.pipelines.readers.jsonl import read_jsonl
from pipeline_doctor.pipelines.readers.limits import LIMITS, check_shape, check_size
from pipeline_doctor.pipelines.readers.normalization import normalize_table
from pipeline_doctor.pipelines.readers.parquet import read_parquet
from pipeline_doctor.pipelines.readers.sqlite import read_sqlite
from pipeline_doctor.pipelines.readers.text import ARCHIVE_SUFFIXES
from pipeline_doctor.pipelines.readers.usage import SourceUsage

__all__ = ["LIMITS", "ReadLog", "read_source"]

_NOTATION_OPTIONS = {"decimal", "thousands", "date_format"}
_GRID_OPTIONS = {"header_row", "footer_rows", "total_rows", "names", *_NOTATION_OPTIONS}
_DELIMITED_OPTIONS = {"encoding", "separator", *_GRID_OPTIONS}
type _Reader = Callable[[Path, ReadContext], RawTable | pa.Table]
"""A format whose types are all stored returns an Arrow table."""
_FORMATS: dict[str, tuple[_Reader, set[str]]] = {
    ".csv": (partial(read_delimited, default_separator=","), _DELIMITED_OPTIONS),
    ".tsv": (partial(read_delimited, default_separator="\t"), _DELIMITED_OPTIONS),
    **dict.fromkeys((".jsonl", ".ndjson"), (read_jsonl, {"encoding", *_NOTATION_OPTIONS})),
    ".parquet": (lambda path, context: read_parquet(path, context.source), set()),
    ".xlsx": (read_excel, {"sheet", *_GRID_OPTIONS}),
    **dict.fromkeys(
        (".sqlite", ".sqlite3", ".db"), (lambda path, context: read_sqlite(path, context.source), {"table"})
    ),
}
_FORMAT_OPTIONS = {option for _, options in _FORMATS.values() for option in options}
# What the libraries raise for a corrupt file. XML errors are SyntaxErrors; an encrypted archive is a RuntimeError.
_CORRUPT_FILE_ERRORS = (OSError, ValueError, EOFError, LookupError, TypeError, OverflowError, SyntaxError, RuntimeError)
_LIBRARY_ERRORS = (pa.ArrowException, zipfile.BadZipFile, zlib.error)


def read_source(
    directory: Path,
    name: str,
    source: Source,
    section: str = "sources",
    *,
    usage: SourceUsage | None = None,
    log: ReadLog | None = None,
) -> pa.Table:
    """Read the files of `source`, relative to `directory`, and record each decision in `log`.

    `usage` says which columns stages parse themselves. A `PipelineError` names the manifest entry `section`.`name`,
    the file, the cause and the option to set.
    """
    root = Path(directory).resolve()
    entry = f"{root / MANIFEST_FILENAME}: {section}.{name}"
    if not source.path:
        raise PipelineError(f"{entry}: set `path` to a data file")
    paths = loader.resolve_data_files(root, source.path, entry)
    context = ReadContext(source, usage or SourceUsage(), log or ReadLog())
    with _prefix_errors(entry, source.path):
        check_size("bytes", sum(path.stat().st_size for path in paths.values()))
        if len({_select_reader(Path(relative_path), source) for relative_path in paths}) > 1:
            raise PipelineError("the matching files have different formats; end the pattern in one suffix")
    if len(paths) > 1:
        context.add_note(f"{len(paths):,} files")
    tables = {}
    row_count = 0
    for relative_path, path in paths.items():
        with _prefix_errors(entry, relative_path):
            tables[relative_path] = table = _select_reader(Path(relative_path), source)(path, context)
            if len(paths) > 1 and (column_count := len(table.columns if isinstance(table, pa.Table) else table)):
                row_count += len(table if isinstance(table, pa.Table) else next(iter(table.values())).texts)
                check_shape(row_count, column_count)
    with _prefix_errors(entry, source.path):
        return normalize_table(_combine_tables(tables, context), source)


def _combine_tables(tables: Mapping[str, RawTable | pa.Table], context: ReadContext) -> pa.Table:
    """Types are inferred after concatenation, so that every file of a source gets the same."""
    if isinstance(next(iter(tables.values())), pa.Table):
        table = concatenate_tables(tables)
        _check_columns(table.column_names, context.source)
        context.add_note("stored types")
        return table
    raw_table = _match_stage_names(concatenate_raw_tables(tables), context)
    _check_columns(list(raw_table), context.source)
    return infer_table(raw_table, context)


def _match_stage_names(table: RawTable, context: ReadContext) -> RawTable:
    """Rename `Order ID` to `order_id` if stages need that spelling and the source's options do not name the column."""
    source = context.source
    option_names = {name for _, option in source if isinstance(option, dict | list) for name in option}
    renamed = {}
    for name, column in table.items():
        spelling = name if name in option_names else context.usage.find_required_spelling(name)
        if spelling in table or spelling in renamed:
            spelling = name
        else:
            context.add_note(f"{name}: named {spelling}, as in the stages")
        renamed[spelling] = column
    return renamed


@contextmanager
def _prefix_errors(entry: str, relative_path: str) -> Iterator[None]:
    try:
        yield
    except PipelineError as error:
        raise PipelineError(f"{entry}: {relative_path}: {error}") from None
    except (*_CORRUPT_FILE_ERRORS, *_LIBRARY_ERRORS) as error:
        raise PipelineError(f"{entry}: {relative_path} is corrupt or does not match its suffix: {error}") from error


def _select_reader(path: Path, source: Source) -> _Reader:
    """Return the reader for the suffix of `path`. Reject the options of `source` that it does not support."""
    is_compressed = path.suffix.lower() in ARCHIVE_SUFFIXES
    suffix = (path.with_suffix("") if is_compressed else path).suffix.lower()
    if suffix not in _FORMATS or (is_compressed and "encoding" not in _FORMATS[suffix][1]):
        raise PipelineError(f"the name must end in one of {', '.join(_FORMATS)}; a text format may add .gz or .zip")
    reader, options = _FORMATS[suffix]
    for option in sorted(_FORMAT_OPTIONS - options):
        if getattr(source, option) is not None:
            raise PipelineError(f"`{option}` does not apply to a {suffix} file; remove it")
    return reader


def _check_columns(names: list[str], source: Source) -> None:
    if not names:
        raise PipelineError("it has no columns")
    for option in ("types", "null_values", "date_format", "key"):
        value = getattr(source, option)
        option_columns = value if isinstance(value, dict) or option == "key" else []
        if unknown_names := [name for name in option_columns if name not in names]:
            raise PipelineError(
                f"`{option}` names the unknown column {unknown_names[0]!r}; choose from {', '.join(names)}"
            )
