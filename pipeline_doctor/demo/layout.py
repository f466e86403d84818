"""The page layout shared by the walkthrough, play and replay."""

from collections.abc import Mapping

import streamlit as st
from htpy import Element, Node, code, div
from streamlit.delta_generator import DeltaGenerator

from pipeline_doctor.demo.address import get_integer_parameter
from pipeline_doctor.demo.browser_session import BrowserEpisode, get_browser_session
from pipeline_doctor.demo.history import EpisodeHistory
from pipeline_doctor.demo.table_dialog import show_table_dialog
from pipeline_doctor.demo.views.components import render_card, render_notice
from pipeline_doctor.demo.views.editor import render_editor
from pipeline_doctor.demo.views.grade import render_grade, render_review, render_similarity
from pipeline_doctor.demo.views.graph import choose_default_table, list_table_names, render_graph
from pipeline_doctor.demo.views.progress import render_scoreboard, render_timeline
from pipeline_doctor.demo.views.task_context import render_stage_errors, render_task_context
from pipeline_doctor.demo.widgets import show_html, show_view
from pipeline_doctor.engines.registry import PANDAS, get_engine


def show_error_message() -> None:
    """Show and clear the session's error message."""
    session = get_browser_session()
    if session.error_message:
        show_html(render_notice(session.error_message, "bad"))
    session.error_message = ""


def get_selected_table(history: EpisodeHistory) -> str:
    name = st.query_params.get("table", "")
    return name if name in list_table_names(history.observation) else choose_default_table(history.observation)


def show_episode(
    history: EpisodeHistory, labels: Node, selected_table: str | None, statuses: Mapping[str, str] | None = None
) -> tuple[DeltaGenerator, DeltaGenerator]:
    """Show an episode, and return the containers for its toolbar and its main panel."""
    with st.container(horizontal=True, vertical_alignment="center", key="top"):
        show_view(render_scoreboard(history, labels), "scoreboard")
        toolbar = st.container(horizontal=True, width="content", gap="xsmall")
    sidebar, content = st.columns([22, 78], gap="small")
    with sidebar:
        show_view(render_task_context(history.observation), "context")
    with content:
        show_view(render_graph(history, selected_table, st.query_params.get("focus"), statuses), "graph")
        main_panel, timeline_panel = st.container(key="panels").columns([64, 36], gap="small")
    with timeline_panel:
        show_view(render_timeline(history), "timeline")
    tables = {step.observation.step_count: step.observation.last_action_table for step in history.steps}
    if table := tables.get(get_integer_parameter("result") or 0):
        show_table_dialog(table)
    return toolbar, main_panel


def render_code(history: EpisodeHistory, stage_id: str | None) -> Element | None:
    """Render the latest code of stage `stage_id`, read-only. Return None for a table that is not a stage."""
    if stage_id is None or stage_id not in history.stage_code:
        return None
    engines = {stage.stage_id: get_engine(stage.engine) for stage in history.initial_observation.pipeline_stages}
    # A transcript does not store the engine of an added stage. In a task with a database, it is that database's.
    default_engine = next((engine for engine in engines.values() if engine.returns_database), get_engine(PANDAS))
    editor = render_editor(history.stage_code[stage_id], engines.get(stage_id, default_engine).language)
    errors = render_stage_errors(history.observation, stage_id)
    return render_card("Code", div(".stack")[editor, errors], aside=code[stage_id])


def render_ending(episode: BrowserEpisode) -> Node:
    if (grade := episode.grade) is None:
        return None
    review = episode.get_review()
    similarity = None if grade.solved else render_similarity(grade)
    return div(".stack")[
        render_grade(grade.solved, grade.score, grade.fault_kinds, review, similarity),
        render_review(review),
        render_code(episode.history, get_selected_table(episode.history)),
    ]


def show_ending(episode: BrowserEpisode) -> None:
    show_view(div(".panel")[render_ending(episode)], "ending")
