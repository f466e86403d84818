"""The pipelines that ship with the package. Each directory has a `generate.py` in place of data files."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from pipeline_doctor.pipelines.loader import load_pipeline
from pipeline_doctor.pipelines.model import Batch, Pipeline

PIPELINES_DIRECTORY = Path(__file__).resolve().parent


@cache
def load_library() -> dict[str, Pipeline]:
    """Return the pipelines from which generated tasks are sampled, by directory name."""
    manifest_paths = sorted(PIPELINES_DIRECTORY.glob("library/*/pipeline.yaml"))
    return {path.parent.name: load_pipeline(path.parent) for path in manifest_paths}


def generate_batch(pipeline: Pipeline, seed: int, row_count: int, parameters: Mapping[str, Any]) -> Batch:
    """Run the generator of a built-in pipeline. The largest source has about `row_count` rows."""
    from numpy.random import default_rng  # Imported here so that listing pipelines does not load numpy.

    relative_directory = pipeline.require_directory().relative_to(PIPELINES_DIRECTORY)
    module = import_module(".".join((__package__, *relative_directory.parts, "generate")))
    batch = module.generate(default_rng(seed), row_count, parameters)
    return {name: batch[name].reset_index(drop=True) for name in pipeline.sources}
