"""Builds a validated `Pipeline` from a pipeline directory, built-in or custom."""

import glob
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import yaml

from pipeline_doctor.engines.registry import ENGINES_BY_SUFFIX, get_engine
from pipeline_doctor.pipelines.helper_modules import read_helper_modules
from pipeline_doctor.pipelines.manifest import (
    MANIFEST_FILENAME,
    BatchEntry,
    Manifest,
    Source,
    StageEntry,
    TableDoc,
    read_manifest,
)
from pipeline_doctor.pipelines.model import Pipeline, PipelineError, Stage
from pipeline_doctor.pipelines.rule_markers import split_markers
from pipeline_doctor.pipelines.validation import check_stage_size, validate_pipeline

MAX_FILES_PER_SOURCE = 1_000


def load_pipeline(directory: str | Path, *, keep_markers: bool = False) -> Pipeline:
    """Read and validate the pipeline in `directory`. Data files must exist, but are not read.

    With `keep_markers`, rule markers stay in the stage code, so that its line numbers match the files.
    """
    root = Path(directory).resolve()
    manifest_path = root / MANIFEST_FILENAME
    if not manifest_path.exists():
        raise PipelineError(
            f"{manifest_path}: there is no such file; `pipeline-doctor init DIRECTORY` creates a pipeline directory"
        )
    try:
        manifest = read_manifest(resolve_file(root, MANIFEST_FILENAME, "the manifest"))
        pipeline = _build_pipeline(root, manifest, keep_markers=keep_markers)
        for entry, batch in pipeline.batches_by_entry.items():
            for name, source in batch.items():
                if source.path is not None:
                    resolve_data_files(root, source.path, f"{entry}.{name}")
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise PipelineError(f"{manifest_path}: {error}") from None
    return validate_pipeline(pipeline)


def resolve_file(root: Path, relative_path: str, entry: str) -> Path:
    """Resolve `relative_path`, following symbolic links, to a regular file inside `root`. Errors start with `entry`."""
    if "\0" in relative_path:
        raise PipelineError(f"{entry}: the path {relative_path!r} contains a null character")
    path = Path(os.path.realpath(root / relative_path))
    if not path.is_relative_to(root):
        raise PipelineError(f"{entry}: {relative_path!r} is outside the pipeline directory")
    if not path.is_file():
        raise PipelineError(f"{entry}: there is no file {relative_path!r}")
    return path


def resolve_data_files(root: Path, pattern: str, entry: str) -> dict[str, Path]:
    """Resolve the file named `pattern`, or else its glob matches in name order. The keys are relative to `root`."""
    if "\0" in pattern or glob.escape(pattern) == pattern or os.path.lexists(root / pattern):
        return {pattern: resolve_file(root, pattern, entry)}
    if Path(pattern).is_absolute() or ".." in Path(pattern).parts:
        raise PipelineError(f"{entry}: {pattern!r} is outside the pipeline directory")
    # Office creates lock files named `~$*`, and macOS creates metadata files named `._*`.
    matches = [path for path in root.glob(pattern) if not path.is_dir() and not path.name.startswith((".", "~$"))]
    if not matches:
        raise PipelineError(f"{entry}: no file matches {pattern!r}")
    if len(matches) > MAX_FILES_PER_SOURCE:
        raise PipelineError(f"{entry}: {pattern!r} matches more than the limit of {MAX_FILES_PER_SOURCE:,} files")
    relative_paths = sorted(path.relative_to(root).as_posix() for path in matches)
    return {relative_path: resolve_file(root, relative_path, entry) for relative_path in relative_paths}


def _build_pipeline(root: Path, manifest: Manifest, *, keep_markers: bool) -> Pipeline:
    stages = tuple(_read_stage(root, entry) for entry in manifest.stages)
    if manifest.rules and not keep_markers:
        stages = _extract_rule_markers(stages)
    if manifest.incident:  # No rule is known to describe a real fault, so the evidence is a reference run.
        stages = tuple(replace(stage, rule_by_line=None) for stage in stages)
    return Pipeline(
        name=manifest.name,
        description=manifest.description,
        sources=manifest.sources,
        stages=stages,
        outputs={
            name: TableDoc(description=doc.description, columns=doc.columns) for name, doc in manifest.outputs.items()
        },
        ticket=manifest.ticket,
        expected_paths=_collect_expected_paths(root, manifest),
        rules=manifest.rules,
        parameters=manifest.parameters,
        held_out=manifest.held_out,
        as_of=manifest.as_of,
        links=tuple(manifest.links),
        holdout=manifest.holdout,
        allow_columns=tuple(manifest.allow_columns),
        mask_columns=tuple(manifest.mask_columns),
        incident={stage_id: _read_broken_code(root, stage_id, path) for stage_id, path in manifest.incident.items()},
        split_by=manifest.split_by,
        batches=tuple(_apply_batch_overrides(manifest.sources, overrides) for overrides in manifest.batches),
        directory=root,
        stage_paths={entry.id: entry.code for entry in manifest.stages},
    )


def _read_stage(root: Path, stage_entry: StageEntry) -> Stage:
    entry = f"stages.{stage_entry.id}.code"
    path = resolve_file(root, stage_entry.code, entry)
    if (engine := ENGINES_BY_SUFFIX.get(Path(stage_entry.code).suffix.lower())) is None:
        raise PipelineError(f"{entry}: {stage_entry.code!r} must end in {' or '.join(ENGINES_BY_SUFFIX)}")
    if stage_entry.engine is not None:
        suffix = engine.suffix
        try:
            engine = get_engine(stage_entry.engine)
        except ValueError as error:
            raise PipelineError(f"stages.{stage_entry.id}.engine: {error}") from None
        if engine.suffix != suffix:
            raise PipelineError(f"stages.{stage_entry.id}.engine: {engine.name} does not run {suffix} files")
    code = read_stage_code(path, stage_entry.id, entry)
    if stage_entry.engine is None and (message := engine.dialect.find_portability_error(code)):
        raise PipelineError(f"{entry}: {message}")
    return Stage(
        id=stage_entry.id,
        engine=engine.name,
        inputs=tuple(stage_entry.inputs),
        code=code,
        contract=stage_entry.contract,
        modules=read_helper_modules(root, path, code, entry) if engine.language == "python" else {},
    )


def read_stage_code(path: Path, stage_id: str, entry: str) -> str:
    check_stage_size(stage_id, path.stat().st_size)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise PipelineError(f"{entry}: {path.name!r} must be saved as UTF-8") from None


def _read_broken_code(root: Path, stage_id: str, relative_path: str) -> str:
    entry = f"incident.{stage_id}"
    return split_markers(read_stage_code(resolve_file(root, relative_path, entry), stage_id, entry))[0]


def _extract_rule_markers(stages: Sequence[Stage]) -> tuple[Stage, ...]:
    """Move the markers from `code` to `rule_by_line`, which stays None everywhere if no stage has a marked line."""
    parsed = [split_markers(stage.code) for stage in stages]
    has_marked_lines = any(rule_by_line for _, rule_by_line in parsed)
    return tuple(
        replace(stage, code=code, rule_by_line=rule_by_line if has_marked_lines else None)
        for stage, (code, rule_by_line) in zip(stages, parsed, strict=True)
    )


def _collect_expected_paths(root: Path, manifest: Manifest) -> dict[str, dict[str, str]]:
    paths: dict[str, dict[str, str]] = {}
    for name, output in manifest.outputs.items():
        if output.expected is not None:
            resolve_data_files(root, output.expected, f"outputs.{name}.expected")
            paths.setdefault("sources", {})[name] = output.expected
    for index, batch in enumerate(manifest.batches):
        for name, batch_entry in batch.items():
            entry = f"batches.{index}.{name}"
            if (name in manifest.outputs) != (batch_entry.expected is not None):
                raise PipelineError(f"{entry}: a published table, and only that, takes {{expected: FILE}}")
            if batch_entry.expected is not None:
                if batch_entry.model_fields_set != {"expected"}:
                    raise PipelineError(f"{entry}: a published table takes no key other than `expected`")
                resolve_data_files(root, batch_entry.expected, f"{entry}.expected")
                paths.setdefault(f"batches.{index}", {})[name] = batch_entry.expected
    return paths


def _apply_batch_overrides(sources: Mapping[str, Source], overrides: Mapping[str, BatchEntry]) -> dict[str, Source]:
    """Return `sources` updated with the options that `overrides` sets. Unknown names are kept for validation."""
    return {
        **sources,
        **{
            name: sources.get(name, Source()).model_copy(
                update=override.model_dump(exclude_unset=True, exclude={"expected"})
            )
            for name, override in overrides.items()
            if override.expected is None
        },
    }
