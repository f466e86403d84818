"""Run episodes concurrently and store each one when it ends."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from pipeline_doctor.baseline.errors import RunStoppedError
from pipeline_doctor.baseline.records import EpisodeResult, EpisodeSlot
from pipeline_doctor.baseline.results_writer import ResultsWriter
from pipeline_doctor.baseline.settings import Settings

__all__ = ["RunProgress", "evaluate", "slots"]

MAX_EPISODES = 1_000_000
MAX_EXTRA_OUTAGES = 8
"""A run stops when its consecutive outages reach the thread count plus this number."""
SHUTDOWN_TIMEOUT_SECONDS = 2


@dataclass
class RunProgress:
    """Episode counts for the slots requested in one call of `evaluate`."""

    run_id: int
    total_count: int
    previously_scored_count: int
    """Requested episodes that already had a score in the results file."""
    scored_count: int = 0
    unscored_errors: dict[EpisodeSlot, str] = field(default_factory=dict)


type EpisodeRunner = Callable[[EpisodeSlot], EpisodeResult]
type ProgressCallback = Callable[[RunProgress, EpisodeResult | None], None]


def slots(task_ids: Sequence[str], seeds: Sequence[int] = (0,), repeats: int = 1) -> list[EpisodeSlot]:
    """Return one slot for each distinct task id, distinct seed and repeat.

    The repeats of a task are adjacent, so that the task is built once.
    """
    if (episode_count := len(task_ids) * len(seeds) * repeats) > MAX_EPISODES:
        raise ValueError(
            f"task_ids, seeds and repeats give {episode_count:,} episodes; at most {MAX_EPISODES:,} are allowed"
        )
    for seed in seeds:
        if abs(seed) >= 2**63:
            raise ValueError(f"seed {seed} does not fit in 63 bits")
    return list(map(EpisodeSlot._make, product(dict.fromkeys(task_ids), dict.fromkeys(seeds), range(repeats))))


def evaluate(
    settings: Settings,
    requested_slots: Sequence[EpisodeSlot],
    path: str | Path,
    play: EpisodeRunner,
    concurrency: int = 4,
    on_progress: ProgressCallback = lambda progress, result: None,
) -> RunProgress:
    """Run the episodes in `requested_slots` that have no score in the results file at `path`.

    `play` is called from up to `concurrency` threads. `on_progress` is called once before the first episode and then
    after each episode is stored, never concurrently.
    """
    identity = settings.identity
    with ResultsWriter(path) as writer:
        run_id = writer.get_or_create_run(settings.name, identity)
        is_scored_by_slot = writer.get_attempted_slots(run_id)
        pending_slots = [slot for slot in requested_slots if not is_scored_by_slot.get(slot)]
        # Slots that failed previously run last, so that their outages cannot stop the run before the new slots.
        pending_slots.sort(key=lambda slot: slot in is_scored_by_slot)
        progress = RunProgress(
            run_id=run_id,
            total_count=len(requested_slots),
            previously_scored_count=len(requested_slots) - len(pending_slots),
        )
        on_progress(progress, None)
        _EpisodeThreadPool(
            writer=writer,
            progress=progress,
            pending_slots=pending_slots,
            run_episode=play,
            on_progress=on_progress,
            thread_count=min(concurrency, len(pending_slots)),
        ).run_episodes()
    return progress


class _EpisodeThreadPool:
    """Threads that run and store episodes.

    Each thread stores its own results. `KeyboardInterrupt` is raised only in the main thread, so it cannot discard a
    finished episode.
    """

    def __init__(
        self,
        *,
        writer: ResultsWriter,
        progress: RunProgress,
        pending_slots: list[EpisodeSlot],
        run_episode: EpisodeRunner,
        on_progress: ProgressCallback,
        thread_count: int,
    ) -> None:
        self._writer = writer
        self._progress = progress
        self._queue = deque(pending_slots)
        self._run_episode = run_episode
        self._on_progress = on_progress
        self._condition = threading.Condition()
        # Daemon threads, because a model request can take minutes and cannot be interrupted.
        self._threads = [threading.Thread(target=self._consume_queue, daemon=True) for _ in range(thread_count)]
        self._active_thread_count = thread_count
        self._consecutive_outages = 0
        self._error: BaseException | None = None
        self._is_stopping = False
        self._is_closed = False

    def run_episodes(self) -> None:
        """Block until the queue is empty. Re-raise the first exception from any thread."""
        try:
            for thread in self._threads:
                thread.start()
            with self._condition:
                self._condition.wait_for(lambda: self._error or not self._active_thread_count)
        finally:
            self._stop_threads()
        if self._error:
            raise self._error

    def _stop_threads(self) -> None:
        with self._condition:
            self._is_stopping = True
        deadline = time.monotonic() + SHUTDOWN_TIMEOUT_SECONDS
        try:
            for thread in filter(threading.Thread.is_alive, self._threads):
                thread.join(max(0, deadline - time.monotonic()))
        finally:
            with self._condition:
                self._is_closed = True

    def _consume_queue(self) -> None:
        try:
            while slot := self._pop_slot():
                self._store_result(self._run_episode(slot))
        except BaseException as error:
            with self._condition:
                self._error = self._error or error
                self._is_stopping = True
        finally:
            with self._condition:
                self._active_thread_count -= 1
                self._condition.notify()

    def _pop_slot(self) -> EpisodeSlot | None:
        with self._condition:
            return self._queue.popleft() if self._queue and not self._is_stopping else None

    def _store_result(self, result: EpisodeResult) -> None:
        outcome = result.outcome
        progress = self._progress
        with self._condition:
            if self._is_closed:
                return
            self._writer.add_episode(progress.run_id, result)
            if outcome.score is None:
                if result.is_outage:
                    self._consecutive_outages += 1
                    if outcome.slot not in progress.unscored_errors:
                        self._queue.append(outcome.slot)
                progress.unscored_errors[outcome.slot] = outcome.error
            else:
                progress.unscored_errors.pop(outcome.slot, None)
                progress.scored_count += 1
                self._consecutive_outages = 0
            self._on_progress(progress, result)
            if self._consecutive_outages >= len(self._threads) + MAX_EXTRA_OUTAGES:
                raise RunStoppedError(
                    f"stopped after {self._consecutive_outages} outages in a row; run again to resume: {outcome.error}"
                )
