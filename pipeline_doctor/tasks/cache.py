"""Maps an id and a seed to a task, through a bounded cache that the whole process shares."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pipeline_doctor.errors import NoSuchTask
from pipeline_doctor.fork_safety import single_flight_cache
from pipeline_doctor.tasks.catalog import BROKEN_TASK_SUFFIX, GeneratedTaskId, NamedTask, parse_task_id
from pipeline_doctor.tasks.custom_tiers import CustomTiers, resolve_tiers
from pipeline_doctor.tasks.packs.settings import PackSettings, compute_pack_settings
from pipeline_doctor.tasks.packs.store import TaskPack
from pipeline_doctor.tasks.repair.classic import build_classic_task
from pipeline_doctor.tasks.repair.generated import build_generated_task
from pipeline_doctor.tasks.repair.provider import PipelineProvider, create_library_providers
from pipeline_doctor.tasks.seeding import create_random
from pipeline_doctor.tasks.synthesis.builder import build_synthesized_task
from pipeline_doctor.tasks.task import Task
from pipeline_doctor.tasks.tiers import TIERS, TierConfig, get_bounds

DEFAULT_ROW_COUNT = 1_000
MIN_ROW_COUNT = 100
MAX_ROW_COUNT = 2_000_000
MAX_CACHE_BYTES = 256 << 20
MAX_CACHED_TASKS = 128
LIBRARY_SHARE = 0.25
"""The share of `validation` and `test` tasks that use a library pipeline, unless the tier sets its source."""


class TaskLoader:
    """Loads built-in tasks and those of the given pipeline directories. Thread-safe and fork-safe."""

    def __init__(
        self,
        pipelines: Iterable[str | Path] = (),
        *,
        salt: str | None = None,
        rows: int | None = None,
        tiers: CustomTiers = None,
        pack: str | Path | None = None,
    ) -> None:
        if rows is not None and not MIN_ROW_COUNT <= rows <= MAX_ROW_COUNT:
            raise ValueError(f"rows must be between {MIN_ROW_COUNT} and {MAX_ROW_COUNT:,}, got {rows!r}")
        self.salt = os.environ.get("PIPELINE_DOCTOR_SALT", "") if salt is None else salt
        self.row_count = rows
        self.tiers = resolve_tiers(tiers)
        self.custom_providers: dict[str, PipelineProvider] = {}
        self.fixed_tasks: dict[str, Task] = {}
        """Tasks that were built elsewhere, by id. They are the same for every seed."""
        self._directories = (pipelines,) if isinstance(pipelines, str | Path) else tuple(pipelines)
        if self._directories:
            from pipeline_doctor.tasks.custom import load_custom_providers  # The file readers are slow to import.

            self.custom_providers.update(load_custom_providers(self._directories))
        self._pack = None if pack is None else TaskPack.open_existing(pack, self.pack_settings)

    @cached_property
    def pack_settings(self) -> PackSettings:
        return compute_pack_settings(
            salt=self.salt,
            row_count=self.row_count or DEFAULT_ROW_COUNT,
            tiers=self.tiers,
            custom_providers=self.custom_providers,
        )

    def get_task(self, task_id: str, seed: int = 0) -> Task:
        name = task_id.removesuffix(BROKEN_TASK_SUFFIX)
        if name != task_id and name in self.custom_providers and task_id not in self.fixed_tasks:
            from pipeline_doctor.tasks.broken.task import load_broken_task

            self.fixed_tasks[task_id] = load_broken_task(self._directories, name)
        if task_id in self.fixed_tasks:
            return replace(self.fixed_tasks[task_id], seed=seed)
        parsed_id = parse_task_id(task_id, self.custom_providers, self.tiers)
        if isinstance(parsed_id, NamedTask):
            return _build_task(parsed_id, seed, "", None, self.row_count, None, None)
        tier = self.tiers[parsed_id.difficulty]
        provider = self.custom_providers.get(parsed_id.collection)
        return _build_task(parsed_id, seed, self.salt, tier, self.row_count, provider, self._pack)


def _get_cache_weight(task: Task) -> int:
    """Clamp the size: the lower bound limits the task count, and the upper bound lets an oversized task be cached."""
    return min(max(task.size_bytes, MAX_CACHE_BYTES // MAX_CACHED_TASKS), MAX_CACHE_BYTES)


@single_flight_cache(MAX_CACHE_BYTES, get_size=_get_cache_weight)
def _build_task(
    parsed_id: NamedTask | GeneratedTaskId,
    seed: int,
    salt: str,
    tier: TierConfig | None,
    row_count: int | None,
    custom_provider: PipelineProvider | None,
    pack: TaskPack | None,
) -> Task:
    if isinstance(parsed_id, NamedTask):
        if parsed_id.family == "classic":
            return build_classic_task(parsed_id, seed, row_count or DEFAULT_ROW_COUNT)
        from pipeline_doctor.tasks.scenarios.builder import build_scenario_task  # Repair tasks do not need it.

        return build_scenario_task(parsed_id.task_id, seed, row_count)
    if pack and (task := pack.load_task(parsed_id, seed)):
        return task
    assert tier is not None
    if custom_provider:
        return build_generated_task(parsed_id, seed, salt, tier, [custom_provider])
    return _build_split_task(parsed_id, seed, salt, tier, row_count or DEFAULT_ROW_COUNT)


def _build_split_task(task_id: GeneratedTaskId, seed: int, salt: str, tier: TierConfig, row_count: int) -> Task:
    split = task_id.collection
    if tier.pipeline_source == "library":
        if split == "train":
            raise NoSuchTask(
                f"tier {task_id.difficulty!r} has pipeline_source 'library', but the train split is synthesised only: "
                "use the validation or test split"
            )
        return build_generated_task(task_id, seed, salt, tier, create_library_providers(split, row_count, tier))
    random = create_random("pipeline_source", salt, str(task_id), seed)
    if tier.pipeline_source is None and split != "train" and random.random() < LIBRARY_SHARE:
        providers = [each for each in create_library_providers(split, row_count, tier) if _fits_tier(each, tier)]
        with suppress(NoSuchTask):
            return build_generated_task(task_id, seed, salt, tier, providers)
    return build_synthesized_task(task_id, seed, salt, tier, row_count)


def _fits_tier(provider: PipelineProvider, tier: TierConfig) -> bool:
    """Return whether a library pipeline has the shape that `tier` specifies. Built-in tiers accept every one."""
    if tier in TIERS.values():
        return True
    stages = provider.pipeline.stages
    min_count, max_count = get_bounds(tier.stage_count)
    return (
        tier.max_prompt_length is None
        and min_count <= len(stages) <= max_count
        and all(stage.engine in tier.engines for stage in stages)
    )
