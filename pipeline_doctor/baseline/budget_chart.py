"""Plot solve rate against step and token budgets."""

from collections.abc import Mapping, Sequence
from typing import Literal

import altair as alt

from pipeline_doctor.baseline.budgets import BudgetPoint
from pipeline_doctor.baseline.report import RunSummary
from pipeline_doctor.baseline.report_format import escape_control_characters

__all__ = ["build_budget_chart", "build_report_chart"]

PANEL_WIDTH = 360
PANEL_HEIGHT = 240


def build_budget_chart(curves: Mapping[str, Sequence[BudgetPoint]], unit: Literal["Step", "Token"]) -> alt.LayerChart:
    """Return a line with a 95% band for each of `curves`, which maps legend labels to points."""
    rows = [
        {"run": label, "budget": point.budget, **vars(point.solve_rate)}
        for label, points in curves.items()
        for point in points
    ]
    # Past its last point a curve is constant, so every curve is extended to a common right edge.
    max_budget = 1.5 * max((points[-1].budget for points in curves.values() if points), default=1)
    rows += [
        {"run": label, "budget": max_budget, **vars(points[-1].solve_rate)}
        for label, points in curves.items()
        if points
    ]
    base = alt.Chart({"values": rows}).encode(
        x=alt.X(
            "budget:Q", title=f"{unit} budget", scale=alt.Scale(type="log", nice=False), axis=alt.Axis(format="~s")
        ),
        color=alt.Color("run:N", title="Run", legend=alt.Legend(symbolOpacity=1)),
    )
    y_scale = alt.Scale(domain=[0, 1])
    band = base.mark_area(opacity=0.12, interpolate="step-after").encode(y=alt.Y("low:Q", scale=y_scale), y2="high:Q")
    line = base.mark_line(point=True, interpolate="step-after").encode(
        y=alt.Y("value:Q", title="Solve rate", scale=y_scale, axis=alt.Axis(format="%")),
        tooltip=["run:N", "budget:Q", alt.Tooltip("value:Q", title="solve rate", format=".1%")],
    )
    return (band + line).properties(width=PANEL_WIDTH, height=PANEL_HEIGHT)


def build_report_chart(summaries: Sequence[RunSummary]) -> alt.VConcatChart:
    """Return a row of panels for each split. Raise `ValueError` if no episode is solved."""
    rows = []
    for split in dict.fromkeys(summary.split for summary in summaries if summary.step_budgets):
        by_label = {
            escape_control_characters(f"{summary.run.id}: {summary.run.name}"): summary
            for summary in summaries
            if summary.split == split
        }
        panels = [build_budget_chart({label: summary.step_budgets for label, summary in by_label.items()}, "Step")]
        token_curves = {label: summary.token_budgets for label, summary in by_label.items()}
        if any(token_curves.values()):
            panels.append(build_budget_chart(token_curves, "Token"))
        rows.append(alt.hconcat(*panels, title=split))
    if not rows:
        raise ValueError("there is nothing to plot: the selected runs have no solved episode")
    return alt.vconcat(*rows)
