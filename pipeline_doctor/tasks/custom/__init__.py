"""Repair tasks from a custom pipeline: a user's directory of working stages and data files."""

from collections.abc import Iterable
from pathlib import Path

from pipeline_doctor.fork_safety import single_flight_cache
from pipeline_doctor.pipelines.loader import load_pipeline
from pipeline_doctor.pipelines.model import Pipeline, PipelineError
from pipeline_doctor.tasks.catalog import SPLITS
from pipeline_doctor.tasks.custom.fingerprint import compute_fingerprint
from pipeline_doctor.tasks.custom.provider import CustomPipelineProvider
from pipeline_doctor.tasks.custom.source_data import prune_unpublished, read_batches
from pipeline_doctor.tasks.repair.provider import PipelineProvider

MAX_CACHED_PROVIDERS = 8


def load_custom_providers(directories: Iterable[str | Path]) -> dict[str, PipelineProvider]:
    """Return the provider of each of `directories`, by pipeline name."""
    providers: dict[str, PipelineProvider] = {}
    for directory in [directories] if isinstance(directories, str | Path) else directories:
        provider = load_custom_provider(directory)
        name = provider.pipeline.name
        if (existing := providers.setdefault(name, provider)) != provider:
            raise PipelineError(
                f"{provider.pipeline.location}: name: the pipeline in {existing.pipeline.directory} "
                f"is also named {name!r}; rename one"
            )
    return providers


def load_custom_provider(directory: str | Path) -> CustomPipelineProvider:
    """Return the provider for `directory`. It is cached by content, so identical directories share their tasks."""
    pipeline = load_pipeline(directory)
    if pipeline.name in SPLITS:
        raise PipelineError(
            f"{pipeline.location}: name: {pipeline.name!r} is the name of a built-in split; choose another name"
        )
    pipeline = prune_unpublished(pipeline)
    return _create_provider(compute_fingerprint(pipeline), pipeline)


@single_flight_cache(MAX_CACHED_PROVIDERS, key=lambda fingerprint, _: fingerprint)
def _create_provider(fingerprint: str, pipeline: Pipeline) -> CustomPipelineProvider:
    return CustomPipelineProvider(pipeline, fingerprint, read_batches(pipeline))
