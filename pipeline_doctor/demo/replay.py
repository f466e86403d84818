"""The replay of one recorded episode."""

import math

import streamlit as st
from htpy import Node, div
from htpy import input as input_field

from pipeline_doctor.baseline.records import EpisodeOutcome, Transcript
from pipeline_doctor.demo.address import get_integer_parameter
from pipeline_doctor.demo.browser_session import describe_api_error, get_browser_session
from pipeline_doctor.demo.history import EpisodeHistory, get_stage_code
from pipeline_doctor.demo.layout import get_selected_table, render_code, show_episode
from pipeline_doctor.demo.views.components import render_chip, render_tool
from pipeline_doctor.demo.views.grade import Review, compute_final_statuses, render_grade, render_review
from pipeline_doctor.demo.views.progress import render_conversation
from pipeline_doctor.demo.widgets import show_view
from pipeline_doctor.http_client import Refused, ServerUnavailable
from pipeline_doctor.schemas import Observation
from pipeline_doctor.tasks.catalog import is_test_task


def _compute_review(outcome: EpisodeOutcome, transcript: Transcript) -> Review:
    """Run the recorded actions on the API, because a results file stores neither faults' stages nor expected rows."""
    session = get_browser_session()
    if is_test_task(outcome.task_id) or not session.task_catalog["allows"]["review"]:
        return "this server shows no expected rows for this task"
    recorded = Observation.model_validate(transcript.opening)
    with session.create_client() as client:
        observation = client.reset(
            outcome.task_id, outcome.seed, feedback="live" if outcome.feedback == "live" else "final"
        )
        if (observation.ticket, get_stage_code(observation)) != (recorded.ticket, get_stage_code(recorded)):
            return "this server builds a different task from this id"
        for step in transcript.steps:
            observation = client.step(step.action)[0]
        if not observation.done:
            client.step({"action_type": "finish"})
        if not math.isclose(client.grade().score, outcome.score or 0):
            return "these actions get a different score on this server"
        return client.review()


def _get_review(outcome: EpisodeOutcome, transcript: Transcript) -> Review:
    key = f"review/{outcome!r}"
    if key not in st.session_state:
        try:
            with st.spinner("Running the episode again to explain its result"):
                st.session_state[key] = _compute_review(outcome, transcript)
        except (Refused, ServerUnavailable) as error:
            return describe_api_error(error)
    return st.session_state[key]


def _render_step_controls(step_number: int, step_count: int) -> Node:
    targets = {"Back": step_number - 1, "Next": step_number + 1, "End": step_count}
    return div(".toolbar")[
        input_field(type="range", min=0, max=step_count, value=step_number, data_parameter="step", aria_label="Step"),
        [
            render_tool(
                label, is_disabled=target == step_number or not 0 <= target <= step_count, step=target, table=""
            )
            for label, target in targets.items()
        ],
    ]


def show_replay(outcome: EpisodeOutcome, transcript: Transcript, run_link: Node) -> None:
    step_count = len(transcript.steps)
    step_number = min(max(get_integer_parameter("step") or 0, 0), step_count)
    history = EpisodeHistory.from_transcript(transcript, step_number)
    changed_ids = [name for step in history.steps for name in step.code_changes]
    table_name = changed_ids[-1] if changed_ids and "table" not in st.query_params else get_selected_table(history)
    statuses = None
    ending: Node = None
    with st.container():
        if step_number == step_count and outcome.score is not None:
            review = _get_review(outcome, transcript)
            statuses = compute_final_statuses(history.observation, outcome.solved, review)
            ending = [render_grade(outcome.solved, outcome.score, outcome.fault_kinds, review), render_review(review)]
    labels = [run_link, render_chip(outcome.difficulty, outcome.difficulty), render_chip(f"seed {outcome.seed}")]
    toolbar, main_panel = show_episode(history, labels, table_name, statuses)
    with toolbar, st.container(width=340):
        show_view(_render_step_controls(step_number, step_count), "step-controls")
    with main_panel:
        panel = [ending, render_code(history, table_name), render_conversation(transcript.messages)]
        show_view(div(".stack.panel")[panel], "replay")
