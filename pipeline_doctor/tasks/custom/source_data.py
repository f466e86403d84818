"""Reads the data files of a custom pipeline into Arrow tables."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from random import Random

import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.pipelines.manifest import Source
from pipeline_doctor.pipelines.model import Pipeline, PipelineError, find_upstream
from pipeline_doctor.pipelines.parameters import sample_parameters, substitute_parameters
from pipeline_doctor.pipelines.readers import ReadLog, read_source
from pipeline_doctor.pipelines.readers.usage import SourceUsage, Use, analyze_usage, fold_name

type SourceTables = Mapping[str, pa.Table]
"""One batch: a table for each source, by source name."""

MAX_TOTAL_BYTES = 4 << 30
_MATCHING_USES = (Use.JOIN_KEY, Use.COLUMN_MATCH)


def prune_unpublished(pipeline: Pipeline) -> Pipeline:
    """Remove the sources and stages that no published table depends on, since a fault in them cannot be graded."""
    return select_upstream(pipeline, pipeline.outputs)


def select_upstream(pipeline: Pipeline, stage_ids: Iterable[str]) -> Pipeline:
    """Return `pipeline` with only the stages `stage_ids` and their transitive inputs."""
    used_names = find_upstream(pipeline.stages, stage_ids)
    sources, *batches = (
        {name: source for name, source in batch.items() if name in used_names}
        for batch in pipeline.batches_by_entry.values()
    )
    stages = tuple(stage for stage in pipeline.stages if stage.id in used_names)
    return replace(pipeline, sources=sources, stages=stages, batches=tuple(batches))


def substitute_first_choices(pipeline: Pipeline) -> Pipeline:
    """Substitute the first choice of each parameter."""
    first_choices = {name: choices[:1] for name, choices in pipeline.parameters.items()}
    return substitute_parameters(pipeline, sample_parameters(replace(pipeline, parameters=first_choices), Random(0)))


class SourceReader:
    """Reads the sources of a pipeline, leaving as typed the columns that its stages parse themselves."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        runnable_pipeline = substitute_first_choices(pipeline)
        self._usage = {name: analyze_usage(runnable_pipeline, name) for name in pipeline.sources}
        self._cache: dict[tuple[str, str], pa.Table] = {}
        self._logs: dict[tuple[str, str], ReadLog] = {}

    def read_batch(self, entry: str) -> SourceTables:
        """`entry` is a key of `Pipeline.batches_by_entry`."""
        sources = self._pipeline.batches_by_entry[entry]
        tables = {name: self._read_table(entry, name, source) for name, source in sources.items()}
        for find_corrections in (self._find_missing_names, self._find_split_keys):
            # A source that repeats an earlier entry has no log, and was corrected with that entry.
            logs = {name: self._logs[entry, name] for name in sources if (entry, name) in self._logs}
            for name, usage in dict(find_corrections(tables, logs)).items():
                self._usage[name] = usage
                del self._cache[name, sources[name].model_dump_json()]
                tables[name] = self._read_table(entry, name, sources[name])
        return tables

    def describe_files(self) -> list[str]:
        """Return a line for each source that was read: its path, and each decision made while reading it."""
        batches = self._pipeline.batches_by_entry
        return [
            f"{name} ({batches[entry][name].path}): {'; '.join(dict.fromkeys(log.notes))}"
            for (entry, name), log in self._logs.items()
        ]

    def _find_missing_names(self, tables: SourceTables, _: Mapping[str, ReadLog]) -> Iterator[tuple[str, SourceUsage]]:
        """Yield a new usage for each source that has another spelling of a name that stages read and no source has."""
        provided_names = {column for table in tables.values() for column in table.column_names}
        for name, table in tables.items():
            usage = self._usage[name].add_required_names(self._usage[name].read_names - provided_names)
            if any(
                usage.find_required_spelling(column) != self._usage[name].find_required_spelling(column)
                for column in table.column_names
            ):
                yield name, usage

    def _find_split_keys(self, tables: SourceTables, logs: Mapping[str, ReadLog]) -> Iterator[tuple[str, SourceUsage]]:
        """Yield a new usage for each source with a converted column whose counterpart in a join stayed as typed."""
        ambiguous_keys = {key for log in logs.values() for key in log.ambiguous_keys}
        for name, log in logs.items():
            columns = [
                column
                for column, texts in log.converted_texts.items()
                if any(_has_any_text(other, texts) for other in self._list_counterparts(tables, name, column))
            ]
            if columns or (ambiguous_keys and log.converted_texts and not log.ambiguous_keys):
                yield name, self._usage[name].add_text_use([*columns, *ambiguous_keys])

    def _list_counterparts(self, tables: SourceTables, source_name: str, column: str) -> list[pa.ChunkedArray]:
        """Return the columns that stages may match with `column`, by a join or by concatenation."""
        usage = self._usage[source_name].get_column(column)
        is_matched = usage.has_use(*_MATCHING_USES)
        if usage.has_use(Use.ARITHMETIC, Use.VALUE) and not usage.has_use(Use.JOIN_KEY):
            return []
        return [
            table[other]
            for name, table in tables.items()
            for other in table.column_names
            if (name, other) != (source_name, column)
            and (
                fold_name(other) == fold_name(column)
                or (is_matched and self._usage[name].get_column(other).has_use(*_MATCHING_USES))
            )
        ]

    def _read_table(self, entry: str, name: str, source: Source) -> pa.Table:
        if (key := (name, source.model_dump_json())) not in self._cache:
            first_log = self._logs.get(("sources", name), ReadLog())
            log = self._logs[entry, name] = ReadLog(date_orders=dict(first_log.date_orders))
            directory = self._pipeline.require_directory()
            table = read_source(directory, name, source, entry, usage=self._usage[name], log=log)
            # `take` on a text column of several chunks would copy the whole column for every slice.
            self._cache[key] = table.combine_chunks()
            if sum(table.nbytes for table in self._cache.values()) > MAX_TOTAL_BYTES:
                raise PipelineError(
                    f"{self._pipeline.location}: {entry}.{name}: the sources exceed {MAX_TOTAL_BYTES:,} bytes in total"
                )
        return self._cache[key]


def _has_any_text(column: pa.ChunkedArray, texts: pa.Array) -> bool:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    is_text = pa.types.is_large_string(column.type) or pa.types.is_string(column.type)
    return is_text and bool(pc.any(pc.is_in(column, texts.drop_null().cast(column.type))).as_py())


def describe_source_files(pipeline: Pipeline) -> list[str]:
    """Read every batch, and return `SourceReader.describe_files`."""
    reader = SourceReader(pipeline)
    for entry in pipeline.batches_by_entry:
        reader.read_batch(entry)
    return reader.describe_files()


def read_batches(pipeline: Pipeline) -> list[SourceTables]:
    """Return the tables of `sources`, then those of each entry in `batches`. Identical entries are read once."""
    first_batch, *other_batches = map(SourceReader(pipeline).read_batch, pipeline.batches_by_entry)
    for index, batch in enumerate(other_batches):
        for name, table in batch.items():
            _check_compatible_schema(f"{pipeline.location}: batches.{index}.{name}", table, first_batch[name])
    return [first_batch, *other_batches]


def _check_compatible_schema(entry: str, actual: pa.Table, expected: pa.Table) -> None:
    if unshared_names := sorted(set(actual.column_names) ^ set(expected.column_names)):
        raise PipelineError(
            f"{entry}: only one of this file and the one in `sources` has the column {unshared_names[0]!r}"
        )
    for name in expected.column_names:
        populated = [column for column in (actual[name], expected[name]) if column.null_count < len(column)]
        if len({pa.types.is_large_string(column.type) for column in populated}) > 1:
            raise PipelineError(f"{entry}: {name!r} is text in only one of this file and `sources`; set `types`")
