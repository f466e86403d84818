"""Summaries and comparisons of runs. Every task has equal weight, regardless of its number of scored repeats.

The field names of the dataclasses are the keys of `report --json`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter

from pipeline_doctor.baseline.budgets import (
    BudgetPoint,
    SolvedTaskCost,
    TokenPrices,
    compute_budget_curve,
    compute_solved_task_cost,
)
from pipeline_doctor.baseline.errors import ResultsError
from pipeline_doctor.baseline.estimates import (
    Estimate,
    compute_pass_all_k,
    compute_pass_at_k,
    estimate_difference,
    estimate_proportion,
)
from pipeline_doctor.baseline.records import EvaluationRun
from pipeline_doctor.baseline.results import Results
from pipeline_doctor.baseline.task_groups import SCORE_TOLERANCE, SplitEpisodes, TaskGroup, get_split, group_episodes
from pipeline_doctor.tasks.tiers import TIERS

__all__ = ["RunComparison", "RunSummary", "compare_runs", "summaries", "summarize_run"]

FALSE_ALARM = "false alarm"
WITHHELD = "withheld"
MAX_UNSCORED_CAUSES = 5


@dataclass(frozen=True)
class ScoreSummary:
    tasks: int
    pipelines: int
    episodes: int
    solve_rate: Estimate
    mean_score: Estimate


@dataclass(frozen=True)
class PassRates:
    k: int
    tasks: int
    """The number of tasks with at least `k` scored episodes."""
    pass_at_k: Estimate
    pass_all_k: Estimate


@dataclass(frozen=True)
class RunSummary(ScoreSummary):
    """The figures of one run on one split. No figure merges splits."""

    run: EvaluationRun
    split: str
    unscored: int
    unscored_causes: dict[str, int]
    """Episode counts for the `MAX_UNSCORED_CAUSES` most common errors."""
    passes: list[PassRates]
    by_tier: dict[str, ScoreSummary]
    by_fault_family: dict[str, ScoreSummary]
    """A task is counted under each of its fault families."""
    mean_steps: float | None
    prompt_tokens: int
    completion_tokens: int
    equal_reward_groups: float | None
    """Among groups of two or more episodes, the fraction whose rewards are all equal."""
    step_budgets: list[BudgetPoint]
    token_budgets: list[BudgetPoint]
    solved_task_cost: SolvedTaskCost | None


@dataclass(frozen=True)
class TaskScorePair:
    """The mean scores of one task in two runs."""

    task_id: str
    seed: int
    first: float
    second: float

    @property
    def difference(self) -> float:
        return self.second - self.first


@dataclass(frozen=True)
class SplitDifference:
    tasks: int
    mean_score: Estimate
    solve_rate: Estimate


@dataclass(frozen=True)
class RunComparison:
    """The `second` run minus the `first`, on the tasks that both scored."""

    first: EvaluationRun
    second: EvaluationRun
    mean_score: Estimate
    """This and `solve_rate` have no value if the tasks are from several splits."""
    solve_rate: Estimate
    by_split: dict[str, SplitDifference]
    better: int
    worse: int
    same: int
    only_first: int
    only_second: int
    tasks: list[TaskScorePair]


def summaries(results: Results, prices: TokenPrices | None = None) -> list[RunSummary]:
    """Return a summary of each split of each run in `results`, ordered by run id and split."""
    return [summary for run in results.list_runs() for summary in summarize_run(results, run, prices)]


def summarize_run(results: Results, run: EvaluationRun, prices: TokenPrices | None = None) -> list[RunSummary]:
    """Compute the solve rates, scores and usage of `run` for each split. Reads no transcript."""
    return [_summarize_split(run, split, episodes, prices) for split, episodes in group_episodes(results, run).items()]


def _summarize_split(run: EvaluationRun, split: str, episodes: SplitEpisodes, prices: TokenPrices | None) -> RunSummary:
    groups = episodes.groups
    error_counts = episodes.error_counts
    overall = _summarize_scores(groups)
    by_tier = _summarize_by_label(groups, lambda group: [group.difficulty])
    equal_reward_flags = [group.has_equal_rewards for group in groups if group.episode_count > 1]
    return RunSummary(
        **vars(overall),
        run=run,
        split=split,
        unscored=error_counts.total(),
        unscored_causes=dict(error_counts.most_common(MAX_UNSCORED_CAUSES)),
        passes=[_estimate_pass_rates(groups, k) for k in _choose_k_values(groups)],
        by_tier={tier: by_tier[tier] for tier in (*TIERS, *sorted(by_tier)) if tier in by_tier},
        by_fault_family=_summarize_by_label(groups, _get_family_labels),
        mean_steps=sum(group.step_count for group in groups) / overall.episodes if groups else None,
        prompt_tokens=sum(group.prompt_tokens for group in groups),
        completion_tokens=sum(group.completion_tokens for group in groups),
        equal_reward_groups=sum(equal_reward_flags) / len(equal_reward_flags) if equal_reward_flags else None,
        step_budgets=compute_budget_curve(groups, attrgetter("steps")),
        token_budgets=compute_budget_curve(groups, attrgetter("tokens")),
        solved_task_cost=compute_solved_task_cost(groups, prices),
    )


def compare_runs(results: Results, first: EvaluationRun, second: EvaluationRun) -> RunComparison:
    """Compare two runs task by task. Raise `ResultsError` if equal task ids denote different tasks in them."""
    first_settings = get_task_settings(first)
    second_settings = get_task_settings(second)
    for name in sorted(first_settings.keys() & second_settings.keys()):
        if first_settings[name] != second_settings[name]:
            raise ResultsError(
                f"runs {first.id} and {second.id} differ in {name} ({first_settings[name]!r} and "
                f"{second_settings[name]!r}), so equal task ids denote different tasks"
            )
    first_groups = _index_task_groups(results, first)
    second_groups = _index_task_groups(results, second)
    group_pairs = [(group, second_groups[key]) for key, group in first_groups.items() if key in second_groups]
    score_pairs = [
        TaskScorePair(task_id=old.task_id, seed=old.seed, first=old.mean_score, second=new.mean_score)
        for old, new in group_pairs
    ]
    better_count = sum(pair.difference > SCORE_TOLERANCE for pair in score_pairs)
    worse_count = sum(pair.difference < -SCORE_TOLERANCE for pair in score_pairs)
    pairs_by_split = defaultdict(list)
    for old, new in group_pairs:
        pairs_by_split[get_split(old.task_id)].append((old, new))
    by_split = {split: _estimate_differences(pairs) for split, pairs in pairs_by_split.items()}
    overall = next(iter(by_split.values())) if len(by_split) == 1 else _estimate_differences([])
    return RunComparison(
        first=first,
        second=second,
        mean_score=overall.mean_score,
        solve_rate=overall.solve_rate,
        by_split=by_split,
        better=better_count,
        worse=worse_count,
        same=len(group_pairs) - better_count - worse_count,
        only_first=len(first_groups) - len(group_pairs),
        only_second=len(second_groups) - len(group_pairs),
        tasks=score_pairs,
    )


def _estimate_differences(group_pairs: Sequence[tuple[TaskGroup, TaskGroup]]) -> SplitDifference:
    return SplitDifference(
        tasks=len(group_pairs),
        mean_score=estimate_difference((old.pipeline, new.mean_score - old.mean_score) for old, new in group_pairs),
        solve_rate=estimate_difference((old.pipeline, new.solve_rate - old.solve_rate) for old, new in group_pairs),
    )


def get_task_settings(run: EvaluationRun) -> dict[str, object]:
    """Return the settings that determine which task a task id denotes."""
    settings = {name: value for name, value in run.settings.items() if name in ("task_version", "salt", "server_salt")}
    for key in ("pipelines", "server_pipelines"):
        settings |= {f"{key}.{name}": digest for name, digest in run.settings.get(key, {}).items()}
    tiers = dict.fromkeys(TIERS, "built-in") | run.settings.get("tiers", {})
    return settings | {f"tiers.{name}": tier for name, tier in tiers.items()}


def _index_task_groups(results: Results, run: EvaluationRun) -> dict[tuple[str, int], TaskGroup]:
    splits = group_episodes(results, run).values()
    return {(group.task_id, group.seed): group for split in splits for group in split.groups}


def _get_family_labels(group: TaskGroup) -> Iterable[str]:
    if group.fault_families is None:
        return (WITHHELD,)
    return set(group.fault_families) or (FALSE_ALARM,)


def _summarize_scores(groups: Sequence[TaskGroup]) -> ScoreSummary:
    return ScoreSummary(
        tasks=len(groups),
        pipelines=len({group.pipeline for group in groups}),
        episodes=sum(group.episode_count for group in groups),
        solve_rate=estimate_proportion((group.pipeline, group.solve_rate) for group in groups),
        mean_score=estimate_proportion((group.pipeline, group.mean_score) for group in groups),
    )


def _summarize_by_label(
    groups: Iterable[TaskGroup], get_labels: Callable[[TaskGroup], Iterable[str]]
) -> dict[str, ScoreSummary]:
    groups_by_label = defaultdict(list)
    for group in groups:
        for label in get_labels(group):
            groups_by_label[label].append(group)
    return {label: _summarize_scores(groups_by_label[label]) for label in sorted(groups_by_label)}


def _choose_k_values(groups: Iterable[TaskGroup]) -> list[int]:
    """Return the largest group size and the powers of two below it, in ascending order."""
    max_size = max((group.episode_count for group in groups), default=0)
    return sorted({2**exponent for exponent in range(max_size.bit_length())} | {max_size} - {0})


def _estimate_pass_rates(groups: Iterable[TaskGroup], k: int) -> PassRates:
    eligible_groups = [group for group in groups if group.episode_count >= k]

    def estimate_mean(compute_probability: Callable[[int, int, int], float]) -> Estimate:
        return estimate_proportion(
            (group.pipeline, compute_probability(k, group.episode_count, group.solved_count))
            for group in eligible_groups
        )

    return PassRates(
        k=k,
        tasks=len(eligible_groups),
        pass_at_k=estimate_mean(compute_pass_at_k),
        pass_all_k=estimate_mean(compute_pass_all_k),
    )
