"""Aggregate the episodes of a run by split and task."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from pipeline_doctor.baseline.records import EpisodeOutcome, EvaluationRun
from pipeline_doctor.baseline.results import Results
from pipeline_doctor.tasks.catalog import GENERATED_ID_PATTERN

NAMED_TASKS = "named tasks"
"""The split of the tasks whose id is not generated."""
SCORE_TOLERANCE = 1e-9
"""Scores and rewards are sums of floats, so values within this tolerance are equal."""


class EpisodeUsage(NamedTuple):
    steps: int
    tokens: int
    """Prompt and completion tokens, summed over all requests."""


class TaskGroup(NamedTuple):
    """Aggregates over the scored episodes of one task id and seed."""

    task_id: str
    seed: int
    pipeline: str
    difficulty: str
    fault_families: list[str] | None
    episode_count: int
    solved_usages: list[EpisodeUsage]
    mean_score: float
    has_equal_rewards: bool
    step_count: int
    prompt_tokens: int
    completion_tokens: int
    seconds: float

    @property
    def solved_count(self) -> int:
        return len(self.solved_usages)

    @property
    def solve_rate(self) -> float:
        return self.solved_count / self.episode_count


@dataclass
class SplitEpisodes:
    groups: list[TaskGroup] = field(default_factory=list)
    """One for each task with a scored episode."""
    error_counts: Counter[str] = field(default_factory=Counter)
    """The number of unscored episodes, by error."""


def get_split(task_id: str) -> str:
    """Return `train`, `validation`, `test`, the name of a custom pipeline, or `NAMED_TASKS`."""
    match = GENERATED_ID_PATTERN.fullmatch(task_id)
    return match[1] if match else NAMED_TASKS


def group_episodes(results: Results, run: EvaluationRun) -> dict[str, SplitEpisodes]:
    """Return the episodes of `run` by split, in alphabetical order. Reads no transcript."""
    splits: defaultdict[str, SplitEpisodes] = defaultdict(SplitEpisodes)
    for (task_id, _), outcomes in groupby(results.episodes(run.id), attrgetter("task_id", "seed")):
        split = splits[get_split(task_id)]
        scored_outcomes = []
        for outcome in outcomes:
            if outcome.score is None:
                split.error_counts[outcome.error] += 1
            else:
                scored_outcomes.append(outcome)
        if scored_outcomes:
            split.groups.append(_build_task_group(scored_outcomes))
    return dict(sorted(splits.items()))


def _build_task_group(outcomes: list[EpisodeOutcome]) -> TaskGroup:
    first_outcome = outcomes[0]
    rewards = [outcome.reward for outcome in outcomes]
    return TaskGroup(
        task_id=first_outcome.task_id,
        seed=first_outcome.seed,
        pipeline=first_outcome.pipeline,
        difficulty=first_outcome.difficulty,
        fault_families=first_outcome.fault_families,
        episode_count=len(outcomes),
        solved_usages=[
            EpisodeUsage(outcome.steps, outcome.prompt_tokens + outcome.completion_tokens)
            for outcome in outcomes
            if outcome.solved
        ],
        mean_score=sum(outcome.score or 0 for outcome in outcomes) / len(outcomes),
        has_equal_rewards=max(rewards) - min(rewards) <= SCORE_TOLERANCE,
        step_count=sum(outcome.steps for outcome in outcomes),
        prompt_tokens=sum(outcome.prompt_tokens for outcome in outcomes),
        completion_tokens=sum(outcome.completion_tokens for outcome in outcomes),
        seconds=sum(outcome.seconds for outcome in outcomes),
    )
