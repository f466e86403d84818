"""Writes a pipeline directory whose tasks reproduce a past bug, from a broken and a fixed commit."""

import posixpath
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import yaml

from pipeline_doctor.atomic_files import create_directory_atomically
from pipeline_doctor.engines.registry import ENGINES_BY_SUFFIX
from pipeline_doctor.importers.git_revision import GitRevision
from pipeline_doctor.pipelines.helper_modules import read_helper_modules
from pipeline_doctor.pipelines.loader import load_pipeline, read_stage_code, resolve_data_files, resolve_file
from pipeline_doctor.pipelines.manifest import MANIFEST_FILENAME, Manifest, read_manifest
from pipeline_doctor.pipelines.model import Pipeline, PipelineError
from pipeline_doctor.pipelines.readers.limits import LIMITS
from pipeline_doctor.pipelines.safe_yaml import MAX_BYTES, read_yaml
from pipeline_doctor.tasks.catalog import GeneratedTaskId
from pipeline_doctor.tasks.custom import load_custom_provider
from pipeline_doctor.tasks.repair.generated import build_generated_task
from pipeline_doctor.tasks.tiers import TIERS

MAX_CODE_FILES = 2_000
MAX_BASE_NAME_LENGTH = 56
_LFS_POINTER_PREFIX = b"version https://git-lfs.github.com/spec/"


@dataclass(frozen=True, kw_only=True)
class IncidentReport:
    pipeline_name: str
    stage_ids: list[str]
    """The stages whose code differs between the commits."""


def import_incident(repository: Path, output_directory: Path, *, broken: str, fixed: str) -> IncidentReport:
    """Write the pipeline of the revision `fixed` to `output_directory`, with the stage code of `broken` as its fault.

    `repository` is a pipeline directory in a Git working tree, or a repository with exactly one pipeline. Raise
    `PipelineError` if the revisions are unsuitable, or `NoSuchTask` if they give no fair task, and write nothing.
    """
    fixed_revision = _read_pipeline_revision(repository, fixed)
    broken_revision = GitRevision.read(fixed_revision.directory, broken)
    with TemporaryDirectory() as temporary_directory, create_directory_atomically(output_directory) as directory:
        fixed_root = Path(temporary_directory).resolve() / "fixed"
        broken_root = fixed_root.with_name("broken")
        try:
            data_paths = _extract_data(fixed_revision, _extract_code(fixed_revision, fixed_root), fixed_root)
            pipeline = load_pipeline(fixed_root, keep_markers=True)
            broken_code = _find_broken_code(pipeline, _extract_code(broken_revision, broken_root), broken_root)
        except (ValueError, yaml.YAMLError) as error:
            raise PipelineError(str(error).replace(f"{fixed_root}/", f"{fixed}:")) from None
        for path in {*data_paths, *_list_code_paths(pipeline)}:
            (directory / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(fixed_root / path, directory / path)
        name = f"{pipeline.name[:MAX_BASE_NAME_LENGTH]}_{fixed_revision.commit_id[:7]}"
        incident = _write_broken_code(pipeline, broken_code, directory, broken_revision.commit_id)
        content = read_yaml(fixed_root / MANIFEST_FILENAME) | {"name": name, "incident": incident}
        text = yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=120)
        (directory / MANIFEST_FILENAME).write_text(text, encoding="utf-8")
        # The easy tier has the most evidence, so a fix that fails it is not tried in the others.
        build_generated_task(GeneratedTaskId(name, "easy", 0), 0, "", TIERS["easy"], [load_custom_provider(directory)])
    return IncidentReport(pipeline_name=name, stage_ids=list(broken_code))


def _read_pipeline_revision(repository: Path, revision_name: str) -> GitRevision:
    """Return the revision of the only pipeline directory at or below `repository`."""
    revision = GitRevision.read(repository, revision_name)
    if MANIFEST_FILENAME in revision.blobs:
        return revision
    match [posixpath.dirname(path) for path in revision.blobs if posixpath.basename(path) == MANIFEST_FILENAME]:
        case []:
            raise PipelineError(f"{revision_name} has no {MANIFEST_FILENAME} in {repository}")
        case [path]:
            return GitRevision.read(repository / path, revision_name)
        case paths:
            raise PipelineError(
                f"{repository} has several pipelines; pass the directory of one: {', '.join(paths[:10])}"
            )


def _extract_code(revision: GitRevision, root: Path) -> Manifest:
    """Write the manifest, the stage files and, if a stage is Python, every Python file to `root`."""
    label = f"{revision.commit_id[:7]}:{MANIFEST_FILENAME}"
    small_paths = {path for path, blob in revision.blobs.items() if blob.size_bytes <= MAX_BYTES}
    if MANIFEST_FILENAME not in small_paths:
        raise PipelineError(f"{label}: there is no such file of at most {MAX_BYTES:,} bytes")
    try:
        manifest = read_manifest(revision.extract_file(MANIFEST_FILENAME, root))
    except (ValueError, yaml.YAMLError) as error:
        raise PipelineError(f"{label}: {error}") from None
    paths = small_paths & {posixpath.normpath(stage.code) for stage in manifest.stages}
    if any(path.endswith(".py") for path in paths):
        paths |= {path for path in small_paths if path.endswith(".py")}
    if len(paths) > MAX_CODE_FILES:
        raise PipelineError(f"{label}: the directory is over the limit of {MAX_CODE_FILES:,} code files")
    for path in paths:
        revision.extract_file(path, root)
    return manifest


def _extract_data(revision: GitRevision, manifest: Manifest, root: Path) -> set[str]:
    """Write the data files to `root`, from `revision` if it has them and otherwise from the working tree."""
    patterns = {posixpath.normpath(pattern): entry for entry, pattern in _iter_data_patterns(manifest) if pattern}
    paths = set()
    for pattern, entry in patterns.items():
        if pattern.startswith("/") or ".." in PurePosixPath(pattern).parts:
            raise PipelineError(f"{entry}: {pattern!r} is outside the pipeline directory")
        matches = [path for path in revision.blobs if path == pattern or PurePosixPath(path).full_match(pattern)]
        if any(revision.blobs[path].size_bytes > LIMITS["bytes"] for path in matches):
            raise PipelineError(f"{entry}: {pattern!r} is over the limit of {LIMITS['bytes']:,} bytes")
        files = [revision.extract_file(path, root) for path in matches]
        if not files or any(map(_is_lfs_pointer, files)):
            for path, file in resolve_data_files(revision.directory.resolve(), pattern, entry).items():
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, root / path)
                matches.append(path)
        paths.update(matches)
    return paths


def _iter_data_patterns(manifest: Manifest) -> Iterator[tuple[str, str | None]]:
    """Yield each manifest entry that may name data files, with its path or glob."""
    yield from ((f"sources.{name}", source.path) for name, source in manifest.sources.items())
    yield from ((f"outputs.{name}.expected", output.expected) for name, output in manifest.outputs.items())
    for index, batch in enumerate(manifest.batches):
        yield from ((f"batches.{index}.{name}", entry.path or entry.expected) for name, entry in batch.items())


def _is_lfs_pointer(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_LFS_POINTER_PREFIX)) == _LFS_POINTER_PREFIX


def _find_broken_code(pipeline: Pipeline, broken_manifest: Manifest, broken_root: Path) -> dict[str, str]:
    """Return the old code of each stage that the fix changes. Raise if editing stage code cannot reproduce the fix."""
    entries = {entry.id: entry for entry in broken_manifest.stages}
    if unshared_ids := sorted(entries.keys() ^ {stage.id for stage in pipeline.stages}):
        raise PipelineError(f"the fix adds or removes the stage {unshared_ids[0]}, which an agent cannot do")
    broken_code = {}
    for stage in pipeline.stages:
        entry = entries[stage.id]
        label = f"the broken revision: stages.{stage.id}.code"
        path = resolve_file(broken_root, entry.code, label)
        code = read_stage_code(path, stage.id, label)
        default_engine = ENGINES_BY_SUFFIX.get(path.suffix.lower())
        if (entry.engine or (default_engine and default_engine.name)) != stage.engine:
            raise PipelineError(f"the fix changes the engine of stage {stage.id}, which an agent cannot do")
        if entry.inputs[0] != stage.inputs[0] or not set(entry.inputs) <= set(stage.inputs):
            raise PipelineError(f"the fix removes or replaces an input of stage {stage.id}, which an agent cannot do")
        if path.suffix == ".py" and read_helper_modules(broken_root, path, code, label) != stage.modules:
            raise PipelineError(f"the fix changes the helper modules of stage {stage.id}, which an agent cannot do")
        if code != stage.code:
            broken_code[stage.id] = code
    if not broken_code:
        raise PipelineError("the two revisions have the same code in every stage")
    return broken_code


def _list_code_paths(pipeline: Pipeline) -> Iterator[str]:
    root = pipeline.require_directory()
    for stage in pipeline.stages:
        stage_path = PurePosixPath(posixpath.normpath(pipeline.stage_paths[stage.id]))
        yield str(stage_path)
        for module_path in stage.modules:
            sibling_path = stage_path.parent / module_path
            yield str(sibling_path) if (root / sibling_path).is_file() else module_path


def _write_broken_code(pipeline: Pipeline, code: Mapping[str, str], directory: Path, commit_id: str) -> dict[str, str]:
    """Write each stage's `code` to a file in `directory`, and return the relative paths by stage id."""
    broken_directory = f"broken_{commit_id[:7]}"
    (directory / broken_directory).mkdir()
    paths = {
        stage_id: f"{broken_directory}/{stage_id}{Path(pipeline.stage_paths[stage_id]).suffix}" for stage_id in code
    }
    for stage_id, path in paths.items():
        (directory / path).write_text(code[stage_id], encoding="utf-8")
    return paths
