"""Read the results file for the Runs page: withhold the test split, and group comparable runs."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache, cached

from pipeline_doctor.baseline.records import EpisodeOutcome
from pipeline_doctor.baseline.report import RunSummary, get_task_settings, summarize_run
from pipeline_doctor.baseline.results import Results
from pipeline_doctor.baseline.task_groups import get_split
from pipeline_doctor.fork_safety import ForkSafeLock
from pipeline_doctor.tasks.catalog import is_test_task

OPEN_TEST_SPLIT_HINT = "unless the operator passes --open-test-split"

type TaskKey = tuple[str, int]
"""A task id and a seed."""


class RedactedResults(Results):
    """Results without the fault kinds and families of test-split episodes, unless `open_test_split` is set."""

    def __init__(self, path: Path, open_test_split: bool) -> None:
        super().__init__(path)
        self.open_test_split = open_test_split
        self.excluded_tasks: frozenset[TaskKey] = frozenset()
        """Tasks whose scored episodes are omitted."""

    def is_withheld(self, outcome: EpisodeOutcome) -> bool:
        return not self.open_test_split and is_test_task(outcome.task_id)

    def episodes(self, run_id: int) -> Iterator[EpisodeOutcome]:
        for outcome in super().episodes(run_id):
            if self.is_withheld(outcome):
                outcome.fault_kinds = None
                outcome.fault_families = None
            if outcome.score is None or (outcome.task_id, outcome.seed) not in self.excluded_tasks:
                yield outcome

    def build_run_names(self) -> dict[int, str]:
        runs = self.list_runs()
        name_counts = Counter(run.name for run in runs)
        return {run.id: run.name if name_counts[run.name] == 1 else f"{run.name} (run {run.id})" for run in runs}


class Ranking(NamedTuple):
    """The runs that attempted the same tasks of one split, best first."""

    split: str
    task_count: int
    excluded_count: int
    """The tasks that are left out because a run did not score them."""
    summaries: list[RunSummary]


def get_file_version(path: Path) -> tuple[tuple[int, int], ...]:
    """Return a value that changes whenever an episode is written to the database or its write-ahead log."""
    version = []
    for each in (path, path.with_name(f"{path.name}-wal")):
        with suppress(FileNotFoundError):
            if (status := each.stat()).st_size:  # A reader creates an empty log.
                version.append((status.st_mtime_ns, status.st_size))
    return tuple(version)


@cached(LRUCache(1), key=lambda results: (results.open_test_split, get_file_version(results.path)), lock=ForkSafeLock())
def rank_runs(results: RedactedResults) -> list[Ranking]:
    """Group the runs by the tasks that they attempted, and rank each group on the tasks that all its runs scored."""
    groups = defaultdict(list)
    for run in results.list_runs():
        attempted = defaultdict(set)
        scored = defaultdict(set)
        for outcome in results.episodes(run.id):
            split = get_split(outcome.task_id)
            attempted[split].add((outcome.task_id, outcome.seed))
            if outcome.score is not None:
                scored[split].add((outcome.task_id, outcome.seed))
        settings = json.dumps(get_task_settings(run), sort_keys=True)
        for split, tasks in attempted.items():
            groups[split, settings, frozenset(tasks)].append((run, scored[split]))
    rankings = []
    for (split, _, task_keys), members in groups.items():
        shared_results = copy(results)
        shared_results.excluded_tasks = task_keys - task_keys.intersection(*(keys for _, keys in members if keys))
        summaries = [each for run, _ in members for each in summarize_run(shared_results, run) if each.split == split]
        summaries.sort(key=lambda each: (each.solve_rate.value or 0, each.mean_score.value or 0), reverse=True)
        rankings.append(Ranking(split, len(task_keys), len(shared_results.excluded_tasks), summaries))
    return sorted(rankings, key=lambda ranking: (-len(ranking.summaries), -ranking.task_count))
