"""Builds the tasks of a pack in this process, in a process pool or on Ray. Only the caller writes the file."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from pipeline_doctor.errors import NoSuchTask, PackError
from pipeline_doctor.tasks.cache import TaskLoader
from pipeline_doctor.tasks.catalog import GeneratedTaskId
from pipeline_doctor.tasks.packs.codec import encode_task
from pipeline_doctor.tasks.packs.settings import PackSettings, describe_differences
from pipeline_doctor.tasks.packs.store import TaskPack
from pipeline_doctor.tasks.tiers import TierConfig

QUEUED_TASKS_PER_WORKER = 4


class TaskKey(NamedTuple):
    task_id: GeneratedTaskId
    seed: int


@dataclass(frozen=True)
class BuildOptions:
    """The arguments of a worker's `TaskLoader`."""

    pipelines: tuple[Path, ...]
    salt: str = field(repr=False)
    row_count: int | None
    tiers: tuple[tuple[str, TierConfig], ...]


def build_tasks(
    pack: TaskPack, keys: Sequence[TaskKey], options: BuildOptions, *, worker_count: int, ray_address: str | None = None
) -> Generator[NoSuchTask | None]:
    """Add the task of each of `keys` to `pack`, in order. Yield None once it is stored, or the reason it has none."""
    build_record = partial(_build_record, options, pack.settings)
    if ray_address is not None:
        from pipeline_doctor.integrations.ray import map_on_cluster

        results = map_on_cluster(ray_address, build_record, keys)
    elif worker_count == 1 or len(keys) == 1:
        results = (build_record(key) for key in keys)
    else:
        results = _map_in_processes(build_record, keys, worker_count)
    try:
        for key, result in zip(keys, results, strict=True):
            if isinstance(result, NoSuchTask):
                yield result
            else:
                pack.add_record(key.task_id, key.seed, result)
                yield None
    finally:
        results.close()


def _map_in_processes(
    build_record: Callable[[TaskKey], bytes | NoSuchTask], keys: Sequence[TaskKey], worker_count: int
) -> Generator[bytes | NoSuchTask]:
    executor = ProcessPoolExecutor(worker_count, multiprocessing.get_context("spawn"), _initialize_worker)
    try:
        yield from executor.map(build_record, keys, buffersize=QUEUED_TASKS_PER_WORKER * worker_count)
    except BrokenExecutor:
        raise PackError("a build process was killed, possibly for lack of memory: resume with fewer workers") from None
    finally:
        executor.terminate_workers()


def _initialize_worker() -> None:
    """Leave Ctrl-C to the parent, and exit if the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def exit_after_parent() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=exit_after_parent, daemon=True).start()


def _build_record(options: BuildOptions, pack_settings: PackSettings, key: TaskKey) -> bytes | NoSuchTask:
    task_loader = _get_task_loader(options)
    if differences := describe_differences(pack_settings, task_loader.pack_settings):
        raise PackError(f"a worker's settings differ from those of the build: there, {differences}")
    try:
        return encode_task(task_loader.get_task(str(key.task_id), key.seed))
    except NoSuchTask as error:
        return error


@lru_cache(1)
def _get_task_loader(options: BuildOptions) -> TaskLoader:
    return TaskLoader(options.pipelines, salt=options.salt, rows=options.row_count, tiers=dict(options.tiers))
