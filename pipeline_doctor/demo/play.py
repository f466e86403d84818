"""The Play page: select a task and run an episode."""

import secrets
from functools import partial
from typing import Any

import streamlit as st
from htpy import Element, Node, button, code, div, h2, h3, p, span

from pipeline_doctor.demo.action_input import build_action
from pipeline_doctor.demo.address import format_query
from pipeline_doctor.demo.browser_session import BrowserEpisode, describe_api_error, get_browser_session
from pipeline_doctor.demo.layout import get_selected_table, show_ending, show_episode, show_error_message
from pipeline_doctor.demo.views.action_form import ActionForm
from pipeline_doctor.demo.views.components import render_chip, render_notice
from pipeline_doctor.demo.views.grade import compute_final_statuses
from pipeline_doctor.demo.widgets import show_html, show_view
from pipeline_doctor.errors import ActionError
from pipeline_doctor.http_client import Refused, ServerUnavailable
from pipeline_doctor.schemas import Feedback
from pipeline_doctor.tasks.catalog import BROKEN_TASK_MAX_STEPS, BROKEN_TASK_SUFFIX

PAGE_NAME = "play"
FEEDBACK_OPTIONS: dict[str, Feedback | None] = {"the task's default": None, "live": "live", "final": "final"}
MAX_SAFE_INTEGER = 2**53 - 1
"""The largest integer that JavaScript represents exactly."""
BROKEN_TASK_CARD = {
    "family": "your broken pipelines",
    "summary": "Repair the pipeline as it is now, and download the patch.",
    "difficulty": "repair",
    "max_steps": str(BROKEN_TASK_MAX_STEPS),
}

type PipelineTasks = dict[str, dict[str, Any]]
"""The body of `GET /pipeline`, by pipeline name."""


def show_page() -> None:
    session = get_browser_session()
    with st.container():  # A spinner must not change the positions of the elements below.
        episode = session.open_episode(PAGE_NAME)
        if episode is None and "session" not in st.query_params and (task_id := st.query_params.get("task")):
            with st.spinner("Building the task"):
                _start_task(task_id)
            episode = session.episodes.get(PAGE_NAME)
        if episode is None and "session" not in st.query_params:
            with st.spinner("Checking your pipelines"):
                pipelines = {name: session.get_pipeline_tasks(name) for name in session.task_catalog["pipelines"]}
        show_error_message()
    if episode:
        _show_current_episode(episode)
    elif "session" in st.query_params:
        st.button("Try again", type="primary")
        st.button("New task", on_click=st.query_params.clear)
    else:
        _show_task_selector(pipelines)


def _submit_form(episode: BrowserEpisode, fields: dict[str, str]) -> None:
    if fields.get("token") != episode.form_token:
        return
    episode.form_token = secrets.token_hex()
    try:
        action = build_action(episode.history.observation, fields["action_type"], fields)
    except ActionError as error:
        episode.form_error = str(error)
        return
    if "stage_id" in action:  # The default selection would change with the statuses.
        st.query_params["table"] = action["stage_id"]
    get_browser_session().send_action(PAGE_NAME, action)


def _show_current_episode(episode: BrowserEpisode) -> None:
    session = get_browser_session()
    state = episode.state
    history = episode.history
    grade = episode.grade
    labels = [
        render_chip(state.difficulty, state.difficulty),
        render_chip(f"seed {state.seed}"),
        render_chip(f"{state.feedback} feedback"),
    ]
    table_name = get_selected_table(history)
    statuses = compute_final_statuses(history.observation, grade.solved, episode.get_review()) if grade else None
    toolbar, main_panel = show_episode(history, labels, table_name, statuses)
    with toolbar:
        if grade:
            if state.task_id.endswith(BROKEN_TASK_SUFFIX):
                _show_patch_button(episode)
            restart_arguments = (PAGE_NAME, state.task_id, state.seed, state.feedback)
            st.button("Play again", on_click=session.start_episode, args=restart_arguments)
            st.button("New task", on_click=session.leave_episode, args=(PAGE_NAME,))
        else:
            with st.popover("New task"):
                st.write("This episode is still running. Its steps and drafts will be lost.")
                st.button("Discard episode", type="primary", on_click=session.leave_episode, args=(PAGE_NAME,))
        # The button keeps its position when the episode ends, so that a double click hits nothing else.
        finish_arguments = (PAGE_NAME, {"action_type": "finish"})
        st.button("Finish", disabled=grade is not None, on_click=session.send_action, args=finish_arguments)
    with main_panel:
        if grade:
            show_ending(episode)
        else:
            form = ActionForm(
                history=history,
                query=episode.query,
                table_name=table_name,
                draft_prefix=episode.client.session_id or "",
                token=episode.form_token,
                error_message=episode.form_error,
            )
            show_view(form.render_form(), "form", partial(_submit_form, episode))
            episode.form_error = ""


def _show_patch_button(episode: BrowserEpisode) -> None:
    try:
        if episode.patch is None:
            episode.patch = episode.client.fetch_patch()
    except (Refused, ServerUnavailable) as error:
        show_html(render_notice(describe_api_error(error), "bad"))
        return
    file_name = f"{episode.state.task_id}.patch"
    st.download_button("Download patch", episode.patch, file_name, type="primary", disabled=not episode.patch)


def _start_task(task_id: str) -> None:
    session = get_browser_session()
    session.episodes.pop(PAGE_NAME, None)
    feedback = FEEDBACK_OPTIONS.get(st.session_state.get("feedback", ""))
    session.start_episode(PAGE_NAME, task_id, st.session_state.get("seed", 0), feedback)
    if PAGE_NAME not in session.episodes:
        st.query_params.clear()


def _select_generated_task() -> None:
    st.query_params["task"] = "-".join(str(st.session_state[key]) for key in ("collection", "difficulty", "index"))


def _list_tier_names(collection: str, pipelines: PipelineTasks) -> list[str]:
    catalog = get_browser_session().task_catalog
    if collection in pipelines:
        names = pipelines[collection]["tiers"]
    else:
        tiers = catalog["tiers"]
        names = [name for name in tiers if collection != "train" or tiers[name]["pipeline_source"] != "library"]
    return sorted(names, key=lambda name: name not in catalog["difficulties"])


def _show_task_selector(pipelines: PipelineTasks) -> None:
    catalog = get_browser_session().task_catalog
    broken_tasks = [
        BROKEN_TASK_CARD | {"task_id": tasks["repair_task_id"]}
        for tasks in pipelines.values()
        if tasks["repair_task_id"]
    ]
    show_html(h2["Choose a task"])
    gallery_column, options_column = st.columns([74, 26], gap="medium")
    with gallery_column:
        show_view(_render_gallery([*broken_tasks, *catalog["tasks"]]), "gallery")
    with options_column:
        with st.container(key="generate"):
            hint: list[Node] = ["The server's ", code["--pipeline"], " option adds your own."]
            show_html(h3["Generate a task"], p(".muted")["Each index gives new faults, rules and data. ", hint])
            collections = [*(name for name in pipelines if pipelines[name]["tiers"]), *catalog["splits"]]
            collection = st.selectbox("Split or pipeline", collections, key="collection")
            left, right = st.columns(2)
            left.selectbox("Difficulty", _list_tier_names(collection, pipelines), key="difficulty")
            right.number_input("Index", 0, MAX_SAFE_INTEGER, key="index")
            st.button("Start", type="primary", on_click=_select_generated_task, width="stretch")
        with st.container(key="options"):
            show_html(
                h3["For any task"], p(".muted")["Live feedback scores each fix. Final feedback scores only the end."]
            )
            left, right = st.columns([3, 2])
            left.selectbox("Feedback", FEEDBACK_OPTIONS, key="feedback")
            right.number_input("Seed", 0, MAX_SAFE_INTEGER, key="seed")


def _render_gallery(tasks: list[dict[str, str]]) -> Node:
    return [
        [
            div(".eyebrow.family-heading")[family],
            div(".gallery")[[_render_task_button(task) for task in tasks if task["family"] == family]],
        ]
        for family in dict.fromkeys(task["family"] for task in tasks)
    ]


def _render_task_button(task: dict[str, str]) -> Element:
    return button(".task", data_pick=task["task_id"], data_query=format_query(task=task["task_id"]))[
        span(".task-id")[task["task_id"]],
        span(".muted")[task["summary"]],
        span(".chips")[render_chip(task["difficulty"], task["difficulty"]), render_chip(f"{task['max_steps']} steps")],
    ]
