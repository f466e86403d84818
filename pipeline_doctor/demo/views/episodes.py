"""Render the episodes of a run, and the comparison of two runs."""

from collections.abc import Mapping, Sequence

from htpy import Element, Node, div, p, span

from pipeline_doctor.baseline.estimates import Estimate
from pipeline_doctor.baseline.records import EpisodeOutcome
from pipeline_doctor.baseline.report import FALSE_ALARM, WITHHELD, RunComparison
from pipeline_doctor.demo.views.components import format_count, render_card, render_chip, render_link, render_table

MAX_LISTED_ROWS = 500
OUTCOME_CLASSES = {"solved": "passing", "failed": "failing", "unscored": "major"}


def get_outcome_label(outcome: EpisodeOutcome) -> str:
    return "unscored" if outcome.score is None else "solved" if outcome.solved else "failed"


def get_family_labels(outcome: EpisodeOutcome) -> list[str]:
    if outcome.fault_families is None:
        return [] if outcome.score is None else [WITHHELD]
    return sorted(set(outcome.fault_families)) or [FALSE_ALARM]


def matches_filter(outcome: EpisodeOutcome, filter_text: str) -> bool:
    """Return whether the episode's description contains every word of `filter_text`, ignoring case."""
    fields = [outcome.task_id, f"seed:{outcome.seed}", outcome.difficulty, get_outcome_label(outcome)]
    description = " ".join([*fields, *get_family_labels(outcome)]).casefold()
    return all(word in description for word in filter_text.casefold().split())


def render_outcome(outcome: EpisodeOutcome) -> Element:
    label = get_outcome_label(outcome)
    return render_chip(label, OUTCOME_CLASSES[label])


def _render_row_count(count: int, noun: str) -> Element:
    suffix = f"; the first {MAX_LISTED_ROWS} are listed" if count > MAX_LISTED_ROWS else ""
    return span(".muted")[format_count(count, noun), suffix]


def render_episode_list(outcomes: Sequence[EpisodeOutcome]) -> Element:
    header = ("Task", "Seed", "Repeat", "Difficulty", "Outcome", "Score", "Steps", "Tokens", "Fault families")
    rows: list[Sequence[Node]] = [
        (
            render_link(outcome.task_id, episode=outcome.id),
            outcome.seed,
            outcome.repeat,
            outcome.difficulty,
            render_outcome(outcome),
            "" if outcome.score is None else f"{outcome.score:.2f}",
            outcome.steps,
            f"{outcome.prompt_tokens + outcome.completion_tokens:,}",
            ", ".join(get_family_labels(outcome)),
        )
        for outcome in outcomes[:MAX_LISTED_ROWS]
    ]
    body = render_table(header, rows, "spacious episodes") if rows else p(".muted.empty")["No episode matches."]
    return render_card("Episodes", body, aside=_render_row_count(len(outcomes), "episode"))


def _format_difference(estimate: Estimate, format_spec: str) -> str:
    if estimate.low is None or estimate.high is None:
        return format(estimate.value or 0, format_spec)
    return f"{estimate.value:{format_spec}} ({estimate.low:{format_spec}} to {estimate.high:{format_spec}})"


def render_comparison(comparison: RunComparison, run_names: Mapping[int, str]) -> Node:
    """Render the differences by split and by task, largest first."""
    first_id = comparison.first.id
    second_id = comparison.second.id
    split_rows = [
        (split, each.tasks, _format_difference(each.solve_rate, "+.0%"), _format_difference(each.mean_score, "+.2f"))
        for split, each in comparison.by_split.items()
    ]
    task_rows: list[Sequence[Node]] = [
        (
            render_link(pair.task_id, run=first_id, compare=second_id, task=pair.task_id, seed=pair.seed),
            pair.seed,
            f"{pair.first:.2f}",
            f"{pair.second:.2f}",
            render_chip(f"{pair.difference:+.2f}", "passing" if pair.difference > 0 else "failing")
            if round(pair.difference, 2)
            else "0.00",
        )
        for pair in sorted(comparison.tasks, key=lambda pair: -abs(pair.difference))[:MAX_LISTED_ROWS]
    ]
    counts = (
        f"B is better on {comparison.better}, worse on {comparison.worse} and equal on {comparison.same}. "
        f"Only A scored {comparison.only_first}, and only B scored {comparison.only_second}."
    )
    return div(".stack.wide")[
        render_card(
            "B minus A, on shared tasks",
            p["A: ", render_link(run_names[first_id], run=first_id)],
            p["B: ", render_link(run_names[second_id], run=second_id)],
            render_table(("Split", "Tasks", "Solve rate", "Mean score"), split_rows, "spacious"),
            aside=span(".muted")[counts],
        ),
        render_card(
            "Mean score by task",
            render_table(("Task", "Seed", "A", "B", "Difference"), task_rows, "spacious comparison"),
            aside=_render_row_count(len(comparison.tasks), "task"),
        ),
    ]
