"""The Walkthrough page: a guided episode."""

import streamlit as st
from htpy import Node, div, h3, li, ol, p

from pipeline_doctor.baseline.walkthrough import STEPS, TASK_ID
from pipeline_doctor.demo.browser_session import get_browser_session
from pipeline_doctor.demo.history import EpisodeHistory
from pipeline_doctor.demo.layout import render_code, render_ending, show_episode, show_error_message
from pipeline_doctor.demo.views.components import render_chip
from pipeline_doctor.demo.views.diff import render_diff
from pipeline_doctor.demo.views.progress import render_action_body, render_action_title
from pipeline_doctor.demo.widgets import show_html, show_view

PAGE_NAME = "walkthrough"
INTRODUCTION = (
    "An agent gets a ticket, documents and a broken pipeline. It inspects the data, finds the fault and patches the "
    "code. You take its place for two minutes. No key is needed."
)


def show_page() -> None:
    session = get_browser_session()
    with st.container():
        if session.open_episode(PAGE_NAME) is None and "session" not in st.query_params:
            session.start_episode(PAGE_NAME, TASK_ID)
        show_error_message()
    if not (episode := session.episodes.get(PAGE_NAME)):
        st.button("Try again", type="primary")
        return
    history = episode.history
    if episode.state.task_id != TASK_ID or (len(history.steps) >= len(STEPS) and episode.grade is None):
        del session.episodes[PAGE_NAME]  # The address names a session that is not a walkthrough.
        st.switch_page(st.session_state.pages["Play"], query_params=episode.query)
    step_index = len(history.steps)
    next_step = STEPS[step_index] if episode.grade is None else None
    stage_id = st.query_params.get("table", "")
    if stage_id not in history.stage_code:
        stage_id = STEPS[0].action["stage_id"]
    toolbar, main_panel = show_episode(history, render_chip("walkthrough"), stage_id)
    toolbar.button("Start over", on_click=session.leave_episode, args=(PAGE_NAME,), disabled=step_index == 0)
    with main_panel, st.container(key="walkthrough"):
        with st.container(key="guide"):
            introduction = [h3["Repair a pipeline as an agent would"], p(".muted")[INTRODUCTION]]
            show_html(introduction if step_index == 0 else None, _render_stepper(step_index))
            if next_step:
                show_html(_render_next_step(history))
                label = f"Run step {step_index + 1}: {next_step.title.lower()}"
                st.button(label, type="primary", on_click=_run_step, args=(step_index,))
            else:
                show_html(
                    p(".lead")["The patch was graded on hidden batches, where a hard-coded answer would have failed."]
                )
                if st.button("Play a harder task", type="primary"):
                    st.switch_page(st.session_state.pages["Play"])
        show_view(render_code(history, stage_id) if next_step else render_ending(episode), "walkthrough-details")


def _run_step(step_index: int) -> None:
    """Send the action of step `step_index`, unless an earlier click already sent it."""
    session = get_browser_session()
    episode = session.episodes.get(PAGE_NAME)
    if episode and len(episode.history.steps) == step_index:
        session.send_action(PAGE_NAME, STEPS[step_index].action)


def _render_stepper(current_index: int) -> Node:
    items = [
        li(class_={"done": index < current_index, "now": index == current_index})[step.title]
        for index, step in enumerate(STEPS)
    ]
    return ol(".stepper")[items]


def _render_next_step(history: EpisodeHistory) -> Node:
    step = STEPS[len(history.steps)]
    action = step.action
    body: Node = render_action_body(action)
    if "fixed_code" in action:
        body = render_diff(history.stage_code[action["stage_id"]], action["fixed_code"])
    return div(".stack")[
        p(".lead")[step.explanation], div(".preview.stack")[div(".step-title")[render_action_title(action)], body]
    ]
