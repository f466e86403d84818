"""The treatment of each source column, from the manifest's options and from what the stages read."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from hashlib import sha256

import pyarrow as pa
from numpy.random import default_rng

from pipeline_doctor.pipelines.model import Pipeline, PipelineError
from pipeline_doctor.tasks.custom.column_references import resolve_columns
from pipeline_doctor.tasks.custom.group_index import GroupIndex, sample_groups
from pipeline_doctor.tasks.custom.join_keys import hash_rows
from pipeline_doctor.tasks.custom.lineage import generate_parameter_variants, trace_lineage
from pipeline_doctor.tasks.custom.lineage.model import SourceColumn
from pipeline_doctor.tasks.custom.partitioning import partition_sources
from pipeline_doctor.tasks.custom.privacy.dependence import Treatments, find_minimal_treatments
from pipeline_doctor.tasks.custom.privacy.masking import Masker, is_maskable
from pipeline_doctor.tasks.custom.privacy.surrogates import SurrogateGenerator, Treatment
from pipeline_doctor.tasks.custom.source_data import SourceTables
from pipeline_doctor.tasks.custom.table_columns import decode_column, replace_column

MAX_UNSAMPLED_PROBE_ROWS = 10_000
SECRET_ROW_COUNT = 1_000


class ProtectedSources:
    """The data of `pipeline` as an agent may see it. `batches` are the real tables, which must not reach a task.

    The constructor only checks the manifest's column references. Stages first run when `treatments` is needed.
    """

    def __init__(self, pipeline: Pipeline, batches: Sequence[SourceTables]) -> None:
        self._pipeline = pipeline
        self._batches = batches
        self.lineage = trace_lineage(pipeline, {name: table.column_names for name, table in batches[0].items()})
        holdout = pipeline.holdout if len(batches) == 1 else None  # Supplied batches are held out whole.
        self._indexes = [
            GroupIndex(tables, partition_sources(pipeline, tables, self.lineage), holdout) for tables in batches
        ]
        self.allowed_columns = set(resolve_columns(pipeline, batches[0], "allow_columns", pipeline.allow_columns))
        self._masked_columns = self._add_linked_columns(
            resolve_columns(pipeline, batches[0], "mask_columns", pipeline.mask_columns)
        )
        for column in sorted(self._masked_columns):
            for values in self._list_values(column):
                if not is_maskable(values.type):
                    raise PipelineError(
                        f"{pipeline.location}: mask_columns: {column} has the type {values.type}; only text, integers, "
                        "floats, dates and timestamps can be masked"
                    )

    @cached_property
    def treatments(self) -> Treatments:
        """The treatment of every column, in source order."""
        first_batch = self._batches[0]
        columns = [SourceColumn(source, name) for source, table in first_batch.items() for name in table.column_names]
        revealed = self.lineage.read_columns | self.allowed_columns
        is_small = sum(map(len, first_batch.values())) <= MAX_UNSAMPLED_PROBE_ROWS
        treatments = dict.fromkeys(columns, Treatment.REAL) | find_minimal_treatments(
            next(generate_parameter_variants(self._pipeline)),
            self.lineage,
            first_batch if is_small else sample_groups(self._indexes[0], default_rng(0)).tables,
            [column for column in columns if column not in revealed],
        )
        masked = (column for column in self._masked_columns if treatments[column] == Treatment.REAL)
        return treatments | dict.fromkeys(masked, Treatment.MASKED)

    @cached_property
    def batches(self) -> list[SourceTables]:
        """Every batch, with the same rows in the same order, and with each column's treatment applied."""
        generator = SurrogateGenerator(self._batches)
        masked_columns = [column for column, treatment in self.treatments.items() if treatment == Treatment.MASKED]
        masked_values = [values for column in masked_columns for values in self._list_values(column)]
        masker = Masker(masked_values, self._derive_secret() if masked_values else "")
        protected: dict[tuple[str, int], pa.Table] = {}
        for batch in self._batches:
            for source, table in batch.items():
                if (source, id(table)) not in protected:
                    result = generator.replace_columns(source, table, self.treatments)
                    for name in (column.name for column in masked_columns if column.source == source):
                        result = replace_column(result, name, masker.mask_column(decode_column(table[name])))
                    protected[source, id(table)] = result
        return [{source: protected[source, id(table)] for source, table in batch.items()} for batch in self._batches]

    @cached_property
    def indexes(self) -> list[GroupIndex]:
        """An index of each of `batches`. The groups come from the real values, so a withheld column can be a key."""
        return [index.replace_tables(tables) for index, tables in zip(self._indexes, self.batches, strict=True)]

    def annotate_sources(self, pipeline: Pipeline) -> Pipeline:
        """Return `pipeline` with source descriptions that tell the agent which columns have surrogates."""
        sources = dict(pipeline.sources)
        for name, source in sources.items():
            names = [
                f"`{column.name}`"
                for column, treatment in self.treatments.items()
                if column.source == name and treatment in (Treatment.ENCODED, Treatment.WITHHELD)
            ]
            if names:
                notice = f"For privacy, placeholders replace the values of {', '.join(names)}."
                sources[name] = source.model_copy(update={"description": f"{source.description} {notice}".strip()})
        return replace(pipeline, sources=sources)

    def _list_values(self, column: SourceColumn) -> list[pa.ChunkedArray]:
        return [decode_column(batch[column.source][column.name]) for batch in self._batches]

    def _add_linked_columns(self, columns: Iterable[SourceColumn]) -> set[SourceColumn]:
        """Return `columns` and every column that they are joined with, transitively."""
        keys = [link.columns for index in self._indexes for link in index.partitioning.links]
        pairs = {
            frozenset(map(SourceColumn, key, names, strict=True))
            for key in keys
            for names in zip(*key.values(), strict=True)
        }
        pairs |= self.lineage.joined_columns
        pairs.update(
            frozenset(pair)
            for index in self._indexes
            for key in index.partitioning.foreign_keys
            for pair in zip(key.child_columns, key.parent_columns, strict=True)
        )
        linked = set(columns)
        while added := {column for pair in pairs if pair & linked for column in pair} - linked:
            linked |= added
        return linked

    def _derive_secret(self) -> str:
        """Hash real rows, which an agent never has in full, so that masking needs no stored key."""
        row_hashes = (hash_rows(table[:SECRET_ROW_COUNT]).tobytes() for table in self._batches[0].values())
        return sha256(b"".join(row_hashes)).hexdigest()
