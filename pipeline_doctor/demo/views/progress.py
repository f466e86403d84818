"""Render the score, budgets and steps of an episode."""

import json
from typing import Any

from htpy import Element, Node, b, blockquote, details, div, h1, i, p, pre, span, summary

from pipeline_doctor.demo.history import EpisodeHistory, HistoryStep
from pipeline_doctor.demo.views.action_result import TEXT_RESULT_RENDERERS, render_action_result
from pipeline_doctor.demo.views.components import (
    ENLARGE_BUTTON,
    circle,
    path,
    render_card,
    render_chip,
    render_statistic,
    render_tool,
    svg,
    title,
    truncate_text,
)
from pipeline_doctor.demo.views.diff import render_diff

CHART_WIDTH = 120
CHART_HEIGHT = 30
EXPANDED_STEP_COUNT = 3
LONG_FIELDS = ("fixed_code", "code", "sql", "comment", "old_text", "new_text")
MAX_STEP_MARKERS = 45


def _render_score_chart(history: EpisodeHistory) -> Element:
    """Plot the score after each step, on a scale from 0 to 1."""
    scores = [history.initial_observation.current_score, *(step.observation.current_score for step in history.steps)]
    step_width = CHART_WIDTH / max(len(history.steps), 4)
    points = [(index * step_width, CHART_HEIGHT * (1 - (score or 0))) for index, score in enumerate(scores)]
    line = f"M0 {points[0][1]:.1f}" + "".join(f"L{x:.1f} {y:.1f}" for x, y in points)
    return svg(".spark", viewBox=f"-4 -4 {CHART_WIDTH + 8} {CHART_HEIGHT + 8}", role="img", aria_label="Score by step")[
        path(".axis", d=f"M0 0H{CHART_WIDTH}M0 {CHART_HEIGHT}H{CHART_WIDTH}"),
        None not in scores and [path(".area", d=f"{line}V{CHART_HEIGHT}H0Z"), path(".line", d=line)],
        [
            circle(cx=f"{x:.1f}", cy=f"{y:.1f}", r=2)[title[f"Step {index}: {score:.2f}"]]
            for index, ((x, y), score) in enumerate(zip(points, scores, strict=True))
            if score is not None
        ],
    ]


def _get_step_class(step: HistoryStep) -> str:
    return "bad" if step.observation.last_action_error or step.reward < 0 else "good" if step.reward > 0 else "used"


def render_scoreboard(history: EpisodeHistory, labels: Node) -> Element:
    observation = history.observation
    step_markers = [i(class_=_get_step_class(step)) for step in history.steps]
    step_markers += [i] * (observation.max_steps - len(history.steps))
    hidden_label = span(".muted")["hidden until the end"]
    return div(".scoreboard")[
        div(".subject")[h1[observation.task_id], div(".chips")[labels]],
        render_statistic("Score", hidden_label)
        if observation.current_score is None
        else render_statistic("Score", f"{observation.current_score:.2f}", _render_score_chart(history)),
        render_statistic(
            "Steps",
            [observation.step_count, span(".muted")[f" / {observation.max_steps}"]],
            div(".step-markers")[step_markers] if len(step_markers) <= MAX_STEP_MARKERS else None,
        ),
        observation.cost_budget is not None
        and render_statistic("Cost", [f"{observation.cost_used:g}", span(".muted")[f" / {observation.cost_budget:g}"]]),
        render_statistic("Penalties", f"{observation.penalties:.2f}") if observation.penalties else None,
        render_statistic("Rows to come", f"{observation.rows_to_come:,}") if observation.rows_to_come else None,
    ]


def _format_fields(action: Any) -> dict[str, str]:
    fields = action if isinstance(action, dict) else {"code": action}
    return {
        name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in fields.items()
        if value is not None
    }


def render_action_title(action: Any) -> Node:
    fields = _format_fields(action)
    name = fields.pop("action_type", "malformed action")
    arguments_text = " · ".join(value for field, value in fields.items() if field not in LONG_FIELDS)
    return [b[truncate_text(name, 40)], span(".arguments")[truncate_text(arguments_text, 200)]]


def render_action_body(action: Any) -> Node:
    return [
        blockquote[value] if name == "comment" else pre(".code")[value]
        for name, value in _format_fields(action).items()
        if name in LONG_FIELDS
    ]


def render_step_result(step: HistoryStep, *, has_tools: bool) -> Node:
    observation = step.observation
    if observation.last_action_error:
        return pre(".output.failed")[observation.last_action_result]
    if render_text := TEXT_RESULT_RENDERERS.get(step.action_type):
        return render_text(observation.last_action_result)
    tool = render_tool("Enlarge and chart", result=observation.step_count) if has_tools else None
    return render_action_result(observation.last_action_result, observation.last_action_table, tool)


def _render_step(step: HistoryStep, is_expanded: bool, has_tools: bool) -> Element:
    observation = step.observation
    return details(".step", open=is_expanded)[
        summary(".step-title")[
            span(class_=["number-badge", _get_step_class(step)])[observation.step_count],
            render_action_title(step.action),
            observation.last_action_error and render_chip("error", "failing"),
            render_chip(f"{step.reward:+.2f}", "passing" if step.reward > 0 else "failing") if step.reward else None,
        ],
        div(".stack")[
            blockquote(".reasoning")[step.reasoning] if step.reasoning else None,
            [render_diff(*change) for change in step.code_changes.values()] or render_action_body(step.action),
            render_step_result(step, has_tools=has_tools),
        ],
    ]


def _render_tool_call(call: dict[str, Any]) -> Node:
    function = call.get("function") or {}
    arguments: Any = function.get("arguments")
    try:
        action = {"action_type": function.get("name"), **json.loads(arguments)}
    except TypeError, ValueError, RecursionError:
        action = {"action_type": function.get("name"), "code": arguments}
    return [div(".step-title")[render_action_title(action)], render_action_body(action)]


def render_conversation(messages: list[dict[str, Any]]) -> Node:
    turns: list[Node] = [
        [
            div(".eyebrow")[str(message.get("role", ""))],
            pre(".output")[str(message["content"])] if message.get("content") else None,
            [_render_tool_call(call) for call in message.get("tool_calls") or ()],
        ]
        for message in messages
    ]
    return details(".section")[summary["The model's conversation"], div(".stack")[turns]] if turns else None


def render_steps(history: EpisodeHistory) -> Node:
    """Render every step expanded, oldest first."""
    return [_render_step(step, is_expanded=True, has_tools=False) for step in history.steps]


def render_timeline(history: EpisodeHistory) -> Element:
    steps = [
        _render_step(step, is_expanded=age < EXPANDED_STEP_COUNT, has_tools=True)
        for age, step in enumerate(reversed(history.steps))
    ]
    placeholder = p(".muted.empty")["Each action shows here, with its result, its diff and its reward."]
    return render_card("Steps", steps or placeholder, aside=ENLARGE_BUTTON, css_class="timeline panel")
