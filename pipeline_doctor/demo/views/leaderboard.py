"""Render run summaries as a leaderboard and as heat maps."""

from collections.abc import Mapping, Sequence
from typing import Literal

from htpy import Element, Node, a, b, div, i, span

from pipeline_doctor.baseline.estimates import Estimate
from pipeline_doctor.baseline.report import RunSummary, ScoreSummary
from pipeline_doctor.baseline.report_format import format_library_versions
from pipeline_doctor.demo.address import format_query
from pipeline_doctor.demo.views.components import format_count, render_card, render_link, render_table


def _render_estimate(estimate: Estimate, format_spec: str) -> Node:
    if estimate.value is None:
        return span(".muted")["unscored"]
    interval_bar = None
    interval_label = "one pipeline"
    if estimate.low is not None and estimate.high is not None:
        interval_bar = i(".range", style=f"left:{estimate.low:.1%};right:{1 - estimate.high:.1%}")
        interval_label = f"{estimate.low:{format_spec}} to {estimate.high:{format_spec}}"
    return div(".interval")[
        b[format(estimate.value, format_spec)],
        div(".track")[interval_bar, i(".dot", style=f"left:{estimate.value:.1%}")],
        span(".muted")[interval_label],
    ]


def _render_run_link(summary: RunSummary, run_names: Mapping[int, str]) -> Element:
    return render_link(b[run_names[summary.run.id]], "run-name", run=summary.run.id, split=summary.split)


def render_leaderboard(heading: str, ranked_summaries: Sequence[RunSummary], run_names: Mapping[int, str]) -> Element:
    header = (
        "",
        "Run",
        "Solve rate",
        "Mean score",
        "Tasks",
        "Episodes",
        "Unscored",
        "Mean steps",
        "Tokens",
        "Libraries",
    )
    rows: list[Sequence[Node]] = [
        (
            span(".number-badge")[rank],
            _render_run_link(summary, run_names),
            _render_estimate(summary.solve_rate, ".0%"),
            _render_estimate(summary.mean_score, ".2f"),
            f"{summary.tasks:,}",
            f"{summary.episodes:,}",
            f"{summary.unscored:,}",
            "" if summary.mean_steps is None else f"{summary.mean_steps:.1f}",
            f"{summary.prompt_tokens + summary.completion_tokens:,}",
            span(".muted.run-name")[format_library_versions(summary.run)],
        )
        for rank, summary in enumerate(ranked_summaries, 1)
    ]
    note = "95% intervals, clustered by pipeline."
    return render_card(heading, render_table(header, rows, "spacious leaderboard"), aside=span(".muted")[note])


def _render_heat_cell(scores: ScoreSummary | None, query: str) -> Element:
    if scores is None or (solve_rate := scores.solve_rate.value) is None:
        return div(".heat.muted")["no tasks"]
    return a(".heat", href=f"?{query}", style=f"background:color-mix(in oklab, #17875a {solve_rate:.0%}, #1d2532)")[
        b[f"{solve_rate:.0%}"], " ", span[format_count(scores.tasks, "task")]
    ]


def render_heat_map(
    parameter: Literal["family", "tier"], note: str, summaries: Sequence[RunSummary], run_names: Mapping[int, str]
) -> Node:
    """Render solve rates by fault family or tier. Each cell links to its episodes through the query `parameter`."""
    rows = [(summary, summary.by_tier if parameter == "tier" else summary.by_fault_family) for summary in summaries]
    if not (labels := list(dict.fromkeys(label for _, scores in rows for label in scores))):
        return None
    cells = [
        [
            _render_run_link(summary, run_names),
            *(
                _render_heat_cell(
                    scores.get(label), format_query(run=summary.run.id, split=summary.split, **{parameter: label})
                )
                for label in labels
            ),
        ]
        for summary, scores in rows
    ]
    table = render_table(["Run", *(label.replace("_", " ") for label in labels)], cells, "spacious heat-map")
    heading = "Solve rate by difficulty" if parameter == "tier" else "Solve rate by fault family"
    return render_card(heading, table, aside=span(".muted")[note])
