"""Format run summaries and comparisons for a terminal."""

from collections.abc import Iterable, Iterator

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from pipeline_doctor.baseline.budgets import BudgetPoint, SolvedTaskCost
from pipeline_doctor.baseline.estimates import Estimate
from pipeline_doctor.baseline.records import EvaluationRun
from pipeline_doctor.baseline.report import RunComparison, RunSummary, ScoreSummary
from pipeline_doctor.baseline.task_groups import SCORE_TOLERANCE

MAX_LISTED_CHANGES = 40
MIN_RELIABLE_PIPELINE_COUNT = 10
_DISPLAYED_SETTINGS = (
    "command",
    "command_timeout",
    "mode",
    "api",
    "reasoning_effort",
    "feedback",
    "temperature",
    "max_tokens",
    "context_tokens",
    "endpoint",
    "server",
    "task_version",
)


def escape_control_characters(text: str) -> str:
    """Replace line breaks and other unprintable characters in `text` with their escape sequences."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def print_renderables(renderables: Iterable[RenderableType], to_stderr: bool = False) -> None:
    Console(stderr=to_stderr).print(Group(*renderables, ""))


def format_library_versions(run: EvaluationRun) -> str:
    return ", ".join(f"{name} {version}" for name, version in run.library_versions.items()) or "not recorded"


def format_summary(summary: RunSummary) -> Iterator[RenderableType]:
    run = summary.run
    yield _build_text(f"Run {run.id}: {run.name}, on {summary.split}", "bold")
    yield _build_text(
        ", ".join(f"{name} {run.settings[name]}" for name in _DISPLAYED_SETTINGS if run.settings.get(name) is not None)
    )
    yield _build_text(f"Libraries: {format_library_versions(run)}")
    yield _build_text(f"Episodes: {summary.episodes:,} scored, {summary.unscored:,} unscored")
    for cause, count in summary.unscored_causes.items():
        yield _build_text(f"  {count:,} unscored: {cause}", "yellow")
    if not summary.episodes:
        return
    yield _build_score_table(summary)
    if len(summary.passes) > 1:
        yield _build_pass_rate_table(summary)
    for header, points in (("Step budget", summary.step_budgets), ("Token budget", summary.token_budgets)):
        if points:
            yield _build_budget_table(header, points)
    if summary.mean_steps:  # The steps and tokens of a terminal agent are not counted.
        yield _build_text(
            f"Per episode: {summary.mean_steps:.1f} steps, {summary.prompt_tokens / summary.episodes:,.0f} tokens in, "
            f"{summary.completion_tokens / summary.episodes:,.0f} out"
        )
    if summary.solved_task_cost:
        yield _build_text(f"Per solved task: {_format_cost(summary.solved_task_cost)}")
    if summary.equal_reward_groups is not None:
        yield _build_text(f"Groups whose rewards are all equal: {summary.equal_reward_groups:.1%}")
    if summary.pipelines < 2:
        yield _build_text("No intervals: they need tasks from two or more pipelines.", "dim")
    else:
        warning = " With so few, they are rough." if summary.pipelines < MIN_RELIABLE_PIPELINE_COUNT else ""
        yield _build_text(f"95% intervals, clustered by {summary.pipelines} pipelines.{warning}", "dim")


def format_comparison(comparison: RunComparison) -> Iterator[RenderableType]:
    first = comparison.first
    second = comparison.second
    yield _build_text(f"Run {second.id} ({second.name}) against run {first.id} ({first.name})", "bold")
    if first.library_versions == second.library_versions:
        yield _build_text(f"Libraries: {format_library_versions(first)}")
    else:
        for run in (first, second):
            yield _build_text(f"Libraries of run {run.id}: {format_library_versions(run)}", "yellow")
    yield _build_text(
        f"Tasks in both: {len(comparison.tasks):,} ({comparison.better:,} better, {comparison.worse:,} worse, "
        f"{comparison.same:,} the same)"
    )
    yield _build_text(
        f"Only in run {first.id}: {comparison.only_first:,}; only in run {second.id}: {comparison.only_second:,}"
    )
    for split, difference in comparison.by_split.items():
        yield _build_text(f"On {split} ({difference.tasks:,}):", "bold")
        yield _build_text(f"  Solve rate: {_format_estimate(difference.solve_rate, '+.1%')}")
        yield _build_text(f"  Mean score: {_format_estimate(difference.mean_score, '+.3f')}")
    changed_pairs = [pair for pair in comparison.tasks if abs(pair.difference) > SCORE_TOLERANCE]
    changed_pairs.sort(key=lambda pair: -abs(pair.difference))
    if changed_pairs:
        yield _build_table(
            ("Task", "Seed", f"Run {first.id}", f"Run {second.id}", "Change"),
            (
                (pair.task_id, str(pair.seed), f"{pair.first:.3f}", f"{pair.second:.3f}", f"{pair.difference:+.3f}")
                for pair in changed_pairs[:MAX_LISTED_CHANGES]
            ),
        )
    if len(changed_pairs) > MAX_LISTED_CHANGES:
        yield _build_text(
            f"These are the {MAX_LISTED_CHANGES} largest of {len(changed_pairs):,} changes; --json gives all.", "dim"
        )


def _build_score_table(summary: RunSummary) -> Table:
    by_family = {f"fault: {family}": scores for family, scores in summary.by_fault_family.items()}
    scores_by_label: dict[str, ScoreSummary] = {"all": summary, **summary.by_tier, **by_family}
    rows = (
        (label, f"{scores.tasks:,}", _format_estimate(scores.solve_rate), _format_estimate(scores.mean_score, ".3f"))
        for label, scores in scores_by_label.items()
    )
    return _build_table(("", "Tasks", "Solve rate", "Mean score"), rows)


def _build_pass_rate_table(summary: RunSummary) -> Table:
    rows = (
        (str(rates.k), f"{rates.tasks:,}", _format_estimate(rates.pass_at_k), _format_estimate(rates.pass_all_k))
        for rates in summary.passes
    )
    return _build_table(("k", "Tasks", "pass@k", "pass^k"), rows)


def _build_budget_table(header: str, points: Iterable[BudgetPoint]) -> Table:
    rows = ((f"{point.budget:,}", _format_estimate(point.solve_rate)) for point in points)
    return _build_table((header, "Solve rate"), rows)


def _format_cost(cost: SolvedTaskCost) -> str:
    price = "" if cost.price is None else f", price {cost.price:,.4f}"
    usage = f"{cost.steps:.1f} steps, {cost.prompt_tokens:,.0f} tokens in, {cost.completion_tokens:,.0f} out, "
    return f"{usage if cost.steps else ''}{cost.seconds:,.1f} seconds{price}"


def _build_text(text: str, style: str = "") -> Text:
    return Text(escape_control_characters(text), style, overflow="fold")


def _format_estimate(estimate: Estimate, format_spec: str = ".1%") -> str:
    if estimate.value is None:
        return "none"
    interval = "" if estimate.low is None else f" ({estimate.low:{format_spec}} to {estimate.high:{format_spec}})"
    return f"{estimate.value:{format_spec}}{interval}"


def _build_table(headers: Iterable[str], rows: Iterable[Iterable[str]]) -> Table:
    table = Table(*headers, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*map(_build_text, row))
    return table
