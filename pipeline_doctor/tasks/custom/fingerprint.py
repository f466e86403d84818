"""The content hash of a custom pipeline. Results files store it, so its serialization is a stored format."""

import hashlib
from functools import lru_cache
from pathlib import Path

from pipeline_doctor.pipelines.loader import resolve_data_files
from pipeline_doctor.pipelines.model import Pipeline, Stage
from pipeline_doctor.pipelines.readers import LIMITS

MAX_UNCACHED_FILE_BYTES = 1 << 20


def compute_fingerprint(pipeline: Pipeline) -> str:
    """Hash the manifest, stage code and data files of `pipeline`. The directory's path is not included."""
    file_digests = [
        _get_file_digest(path)
        for entry, batch in pipeline.batches_by_entry.items()
        for name, source in batch.items()
        if source.path
        for path in resolve_data_files(pipeline.require_directory(), source.path, f"{entry}.{name}").values()
    ]
    # These keys are hashed only if one is set, so that a manifest without them keeps its fingerprint.
    if any(options := (pipeline.links, pipeline.holdout, pipeline.allow_columns, pipeline.mask_columns)):
        file_digests.append(ascii(options))
    file_digests += [
        f"{stage.id}.modules={sorted(stage.modules.items())!a}" for stage in pipeline.stages if stage.modules
    ]
    file_digests += [
        f"{stage.id}.contract.{key}={value!a}"
        for stage in pipeline.stages
        if stage.contract
        for key, value in stage.contract
        if not type(stage.contract).model_fields[key].repr and value
    ]
    file_digests += [f"incident.{stage_id}={code!a}" for stage_id, code in pipeline.incident.items()]
    if pipeline.as_of is not None:
        file_digests.append(f"as_of={pipeline.as_of.isoformat()}")
    file_digests += [
        f"{entry}.{name}.{key}={value!a}"
        for entry, batch in pipeline.batches_by_entry.items()
        for name, source in batch.items()
        for key, value in source
        if not type(source).model_fields[key].repr and value is not None
    ]
    return hashlib.sha256(f"({_serialize_pipeline(pipeline)}, {file_digests!a})".encode()).hexdigest()[:32]


def _serialize_pipeline(pipeline: Pipeline) -> str:
    """The labels and their order belong to the stored format, and are independent of the model's field names."""
    stages = ", ".join(map(_serialize_stage, pipeline.stages))
    trailing_comma = "," if len(pipeline.stages) == 1 else ""
    return (
        f"Pipeline(name={pipeline.name!a}, description={pipeline.description!a}, folder=PosixPath('.'), "
        f"sources={pipeline.sources!a}, stages=({stages}{trailing_comma}), outputs={pipeline.outputs!a}, "
        f"rules={pipeline.rules!a}, parameters={pipeline.parameters!a}, held_out={pipeline.held_out!a}, "
        f"files={pipeline.stage_paths!a}, split_by={pipeline.split_by!a}, batches={pipeline.batches!a})"
    )


def _serialize_stage(stage: Stage) -> str:
    return (
        f"Stage(id={stage.id!a}, engine={stage.engine!a}, inputs={stage.inputs!a}, code={stage.code!a}, "
        f"contract={stage.contract!a}, breakable={stage.rule_by_line!a})"
    )


def _get_file_digest(path: Path) -> str:
    status = path.stat()
    if status.st_size > LIMITS["bytes"]:
        return ""  # The reader rejects the file by its size.
    # A small file can be rewritten within the resolution of its timestamps, so its digest is not cached.
    hash_file = _hash_file if status.st_size > MAX_UNCACHED_FILE_BYTES else _hash_file.__wrapped__
    return hash_file(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=1024)
def _hash_file(path: Path, file_version: tuple[int, ...]) -> str:
    """Return the SHA-256 digest of the file at `path`. `file_version` only extends the cache key."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
