"""Queries a workspace and compares it with its reference run, using only the files in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import override

import pyarrow as pa

from pipeline_doctor.engines.columns import deserialize_table
from pipeline_doctor.engines.registry import STAGE_ENGINES
from pipeline_doctor.env.pipeline_run import PipelineRun
from pipeline_doctor.env.reference_comparison import compare_with_reference
from pipeline_doctor.env.workspace.metadata import METADATA_FILENAME, ReferenceRunMetadata, WorkspaceMetadata
from pipeline_doctor.pipelines.manifest import Source
from pipeline_doctor.sandbox.graph import create_source_node
from pipeline_doctor.sandbox.process import ResourceLimits, WorkerReply
from pipeline_doctor.sandbox.runner import SandboxRunner
from pipeline_doctor.tasks.custom.execution import load_runnable_pipeline
from pipeline_doctor.tasks.custom.source_data import SourceReader
from pipeline_doctor.tasks.evidence.model import ReferenceEvidence, TotalsEvidence


@dataclass(frozen=True, kw_only=True)
class _StoredTotalsEvidence(TotalsEvidence):
    """Totals evidence whose `published_tables` are the totals themselves."""

    @override
    def summarize_table(self, table: pa.Table, expected: pa.Table) -> pa.Table:
        if table is expected:
            return expected
        # The totals have the grouping columns, then `row_count`, then `<name>_sum` for each summed column.
        key_count = expected.column_names.index("row_count")
        template = expected.remove_column(key_count)
        names = template.column_names
        template = template.rename_columns(
            names[:key_count] + [name.removesuffix("_sum") for name in names[key_count:]]
        )
        return super().summarize_table(table, template)


def query_directory(directory: Path, engine: str, code: str) -> WorkerReply:
    """Run read-only `code` over the sources and stage outputs of the pipeline in `directory`."""
    if engine not in STAGE_ENGINES:
        raise ValueError(f"engine must be one of {', '.join(STAGE_ENGINES)}, not {engine!r}")
    with _run_directory(directory) as run:
        return run.runner.run_query(engine, code, run.nodes)


def compare_workspace(directory: Path, table_name: str | None) -> str:
    """Describe how the published tables, or only `table_name`, differ from those of the reference run."""
    reference = _read_reference_run(directory)
    if reference is None:
        raise ValueError(f"{str(directory)!r} has no reference run: check the code against the documents and the data")
    if table_name is not None and table_name not in reference.outputs:
        raise ValueError(f"--table: {table_name!r} is not published; choose from {', '.join(reference.outputs)}")
    with _run_directory(directory) as run:
        if missing_names := reference.outputs.keys() - run.stage_results.keys():
            raise ValueError(f"pipeline.yaml lacks the published stages {sorted(missing_names)}")
        evidence = (_StoredTotalsEvidence if reference.kind == "totals" else ReferenceEvidence)(
            sources={**run.sources, **{name: run.sources[table] for name, table in reference.sources.items()}},
            published_tables={
                name: deserialize_table(run.sources[table].data) for name, table in reference.outputs.items()
            },
        )
        return compare_with_reference(run, evidence, list(reference.outputs) if table_name is None else [table_name])


def _read_reference_run(directory: Path) -> ReferenceRunMetadata | None:
    path = directory / METADATA_FILENAME
    return WorkspaceMetadata.model_validate_json(path.read_bytes()).reference_run if path.is_file() else None


@contextmanager
def _run_directory(directory: Path) -> Iterator[PipelineRun]:
    pipeline = load_runnable_pipeline(directory)
    if reference := _read_reference_run(directory):  # The manifest omits evidence tables if they exceed its limit.
        table_names = [*reference.sources.values(), *reference.outputs.values()]
        evidence_sources = {name: Source(path=f"data/{name}.parquet") for name in table_names}
        pipeline = replace(pipeline, sources={**pipeline.sources, **evidence_sources})
    sources = {name: create_source_node(table) for name, table in SourceReader(pipeline).read_batch("sources").items()}
    with SandboxRunner(ResourceLimits.for_batches([sources])) as runner:
        yield PipelineRun(pipeline.stages, sources, runner)
