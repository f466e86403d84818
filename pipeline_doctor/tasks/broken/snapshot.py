"""A pipeline directory as it was when a repair began: its code, its data and its results."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from hashlib import file_digest, sha256
from pathlib import Path

from pipeline_doctor.graders.comparison import are_tables_equal
from pipeline_doctor.pipelines.loader import load_pipeline, resolve_data_files, resolve_file
from pipeline_doctor.pipelines.model import Pipeline, PipelineError, replace_stage_code
from pipeline_doctor.sandbox.runner import SandboxRunner
from pipeline_doctor.tasks.broken.private_columns import PrivateColumnFinder
from pipeline_doctor.tasks.broken.runs import RunResult, compute_limits, execute_runs, read_runs
from pipeline_doctor.tasks.custom.fingerprint import compute_fingerprint
from pipeline_doctor.tasks.custom.lineage.model import SourceColumn
from pipeline_doctor.tasks.custom.privacy.policy import ProtectedSources
from pipeline_doctor.tasks.custom.privacy.surrogates import Treatment
from pipeline_doctor.tasks.custom.source_data import substitute_first_choices


class PipelineSnapshot:
    """`allow_columns` extends the manifest's list. The constructor reads the files, and runs no code."""

    def __init__(self, directory: str | Path, allow_columns: Sequence[str] = ()) -> None:
        loaded = load_pipeline(directory, keep_markers=True)
        self.directory = loaded.require_directory()
        self.digest = compute_digest(loaded)
        self.code_paths = {
            stage_id: resolve_file(self.directory, path, stage_id).relative_to(self.directory).as_posix()
            for stage_id, path in loaded.stage_paths.items()
        }
        """By stage id, relative to `directory`, with symbolic links resolved."""
        self.file_texts = {path: (self.directory / path).read_bytes().decode() for path in self.code_paths.values()}
        self.template = loaded
        """The pipeline with its parameter placeholders."""
        for reference in allow_columns:
            source, _, column = reference.partition(".")
            if source not in loaded.sources or not column:
                raise PipelineError(
                    f"--allow-column: {reference!r} must be source.column; the sources are {', '.join(loaded.sources)}"
                )
        runnable = substitute_first_choices(_remove_unused_sources(loaded))
        self.pipeline = replace(runnable, allow_columns=(*loaded.allow_columns, *allow_columns))
        self.runs = read_runs(self.pipeline)
        self.limits = compute_limits(self.runs)
        self.protected_sources = ProtectedSources(self.pipeline, [run.tables for run in self.runs])

    @cached_property
    def results(self) -> list[RunResult]:
        """The results of the original code on the real data. They must not reach an agent."""
        with SandboxRunner(self.limits) as runner:
            return execute_runs(runner, self.pipeline, self.runs)

    @property
    def withheld_columns(self) -> list[SourceColumn]:
        """The source columns that have placeholders, unless `allow_columns` names them."""
        treatments = self.protected_sources.treatments
        return [column for column in treatments if treatments[column] in (Treatment.WITHHELD, Treatment.ENCODED)]

    @cached_property
    def private_column_finder(self) -> PrivateColumnFinder:
        return PrivateColumnFinder(self.pipeline, self.protected_sources, [run.tables for run in self.runs])

    def execute_protected_runs(self, runner: SandboxRunner) -> list[RunResult]:
        """Run the original code on the data that an agent may see. Expected tables ignore their private columns."""
        batches = self.protected_sources.batches
        runs = [replace(run, tables=tables) for run, tables in zip(self.runs, batches, strict=True)]
        results = []
        for real, protected in zip(self.results, execute_runs(runner, self.pipeline, runs), strict=True):
            expected = {
                name: replace(
                    table,
                    ignored_columns=self.private_column_finder.find_columns(name, table.table)
                    | _find_changed_columns(name, real, protected),
                )
                for name, table in real.run.expected.items()
            }
            results.append(replace(protected, run=replace(protected.run, expected=expected)))
        return results

    def patch_pipeline(self, code_by_stage: Mapping[str, str]) -> Pipeline:
        return replace(self.pipeline, stages=replace_stage_code(self.pipeline.stages, code_by_stage))

    def is_stale(self) -> bool:
        """Return whether the directory's manifest, code or data have changed since the snapshot."""
        try:
            return compute_digest(load_pipeline(self.directory, keep_markers=True)) != self.digest or any(
                (self.directory / path).read_bytes() != text.encode() for path, text in self.file_texts.items()
            )
        except PipelineError, OSError:
            return True


def compute_digest(pipeline: Pipeline) -> str:
    """Hash everything that a verification depends on. The privacy options and the ticket are not part of that."""
    digest = sha256(compute_fingerprint(replace(pipeline, allow_columns=(), mask_columns=())).encode())
    for entry, paths in pipeline.expected_paths.items():
        for name, pattern in paths.items():
            for path in resolve_data_files(pipeline.require_directory(), pattern, entry).values():
                with path.open("rb") as file:
                    digest.update(f"{entry}.{name}={file_digest(file, 'sha256').hexdigest()}".encode())
    return digest.hexdigest()


def _remove_unused_sources(pipeline: Pipeline) -> Pipeline:
    """Keep every stage, since one that nothing publishes can still raise."""
    used_names = {name for stage in pipeline.stages for name in stage.inputs}
    contracts = (stage.contract for stage in pipeline.stages if stage.contract)
    used_names |= {parent.partition(".")[0] for contract in contracts for parent in contract.relationships.values()}
    sources, *batches = (
        {name: source for name, source in batch.items() if name in used_names}
        for batch in pipeline.batches_by_entry.values()
    )
    return replace(pipeline, sources=sources, batches=tuple(batches))


def _find_changed_columns(table_name: str, real: RunResult, protected: RunResult) -> set[str]:
    """Return the columns that are computed from protected values, such as a concatenation of masked names."""
    left = real.tables[table_name]
    right = protected.tables[table_name]
    if left is None or right is None:
        return set()
    return {
        name
        for name in left.column_names
        if name not in right.column_names or not are_tables_equal(left.select([name]), right.select([name]))
    }
