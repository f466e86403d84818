"""The Runs page: leaderboards, a run's episodes, a comparison or a replay, as the address selects."""

from pathlib import Path

import streamlit as st
from htpy import Node, code, div, h2, h3, option, p, select
from htpy import input as input_field

from pipeline_doctor.baseline.budget_chart import build_budget_chart
from pipeline_doctor.baseline.errors import ResultsError
from pipeline_doctor.baseline.report import WITHHELD, compare_runs
from pipeline_doctor.baseline.task_groups import get_split
from pipeline_doctor.demo.address import get_integer_parameter
from pipeline_doctor.demo.browser_session import get_browser_session
from pipeline_doctor.demo.history import EpisodeHistory
from pipeline_doctor.demo.replay import show_replay
from pipeline_doctor.demo.run_data import OPEN_TEST_SPLIT_HINT, Ranking, RedactedResults, get_file_version, rank_runs
from pipeline_doctor.demo.settings import UiSettings
from pipeline_doctor.demo.views.components import format_count, render_card, render_link, render_notice, render_tool
from pipeline_doctor.demo.views.episodes import (
    get_family_labels,
    matches_filter,
    render_comparison,
    render_episode_list,
    render_outcome,
)
from pipeline_doctor.demo.views.leaderboard import render_heat_map, render_leaderboard
from pipeline_doctor.demo.views.progress import render_steps
from pipeline_doctor.demo.widgets import show_html, show_view

POLL_SECONDS = 3
WITHHELD_MESSAGE = f"A replay would reveal answers to the test split, so none is shown {OPEN_TEST_SPLIT_HINT}."
EXAMPLE_COMMANDS = """pipeline-doctor eval --split validation -n 20 --agent reference
pipeline-doctor eval --split validation -n 20 --model MODEL
pipeline-doctor serve --ui --results results.db"""


def show_page() -> None:
    path = UiSettings().results
    if path is None:
        _show_empty_state("No results file was given")
        return
    version = get_file_version(path)
    try:
        if path.exists():
            with RedactedResults(path, get_browser_session().task_catalog["allows"]["open_test_split"]) as results:
                _show_results(results)
        else:
            message = f"There is no file {path.name} at the path given with --results. Check it, or wait for eval."
            _show_empty_state("The results file does not exist", render_notice(message, "bad"))
    except ResultsError as error:
        show_html(render_notice(str(error).replace(str(path), path.name), "bad"))
    if "episode" not in st.query_params:
        _rerun_on_change(path, version)


@st.fragment(run_every=POLL_SECONDS)
def _rerun_on_change(path: Path, shown_version: object) -> None:
    if get_file_version(path) != shown_version:
        st.rerun()


def _show_results(results: RedactedResults) -> None:
    query = st.query_params
    if not (run_names := results.build_run_names()):
        _show_empty_state("No runs yet")
    elif "episode" in query:
        _show_episode(results, run_names)
    elif "run" in query:
        run = results.get_run(query["run"])
        show_view(_render_run_toolbar(run.id, run_names), "run-toolbar")
        if "compare" not in query:
            view: Node = _render_filtered_episodes(results, run.id)
        elif "task" in query:
            view = _render_task_in_runs(results, [run.id, results.get_run(query["compare"]).id], run_names)
        else:
            view = render_comparison(compare_runs(results, run, results.get_run(query["compare"])), run_names)
        show_view(view, "run")
    else:
        for index, ranking in enumerate(rank_runs(results)):
            _show_ranking(ranking, run_names, f"ranking-{index}")


def _show_empty_state(heading: str, notice: Node = None) -> None:
    with st.container(key="empty-state"):
        show_html(
            h2[heading],
            notice,
            p(".muted")["This page ranks and replays what ", code["eval"], " records. The first command needs no key."],
        )
        st.code(EXAMPLE_COMMANDS, "bash", wrap_lines=True)


def _show_ranking(ranking: Ranking, run_names: dict[int, str], key: str) -> None:
    summaries = ranking.summaries
    scope = f"Runs that attempted the same {format_count(ranking.task_count, 'task')}"
    if ranking.excluded_count:
        scope += f", without {ranking.excluded_count} that not all of them scored"
    note = "A task counts under each of its families."
    if any(WITHHELD in summary.by_fault_family for summary in summaries):
        note += f" Those of the test split are withheld, {OPEN_TEST_SPLIT_HINT}."
    view = div(".stack.wide")[
        h2[ranking.split],
        render_leaderboard(scope, summaries, run_names),
        render_heat_map("family", note, summaries, run_names),
        render_heat_map("tier", "", summaries, run_names),
    ]
    show_view(view, key)
    step_curves = {run_names[summary.run.id]: summary.step_budgets for summary in summaries}
    token_curves = {run_names[summary.run.id]: summary.token_budgets for summary in summaries}
    charts = [build_budget_chart(step_curves, "Step")] if any(step_curves.values()) else []
    charts += [build_budget_chart(token_curves, "Token")] if any(token_curves.values()) else []
    for column, chart in zip(st.columns(2), charts, strict=False):
        chart = chart.properties(height=260 + 16 * len(summaries), title="Solve rate against budget")
        column.altair_chart(chart.configure_legend(labelLimit=0, orient="bottom", columns=1), width="stretch")


def _render_run_toolbar(run_id: int, run_names: dict[int, str]) -> Node:
    query = st.query_params
    options = [
        option(value=other_id, selected=str(other_id) == query.get("compare"))[name]
        for other_id, name in run_names.items()
        if other_id != run_id
    ]
    filter_controls: list[Node] = [
        [render_tool(f"{query[name]} ✕", **{name: ""}) for name in ("split", "family", "tier") if name in query],  # type: ignore[arg-type]
        input_field(
            name="filter",
            value=query.get("filter"),
            data_parameter="filter",
            aria_label="Filter",
            placeholder="Filter, such as: hard failed",
        ),
    ]
    return div(".toolbar")[
        render_link("All runs"),
        "/",
        h2[run_names[run_id]],
        "compare" not in query and filter_controls,
        select(data_parameter="compare", aria_label="Compare with")[option(value="")["Compare with…"], options],
    ]


def _render_filtered_episodes(results: RedactedResults, run_id: int) -> Node:
    query = st.query_params.to_dict()
    outcomes = [
        outcome
        for outcome in results.episodes(run_id)
        if query.get("split") in (None, get_split(outcome.task_id))
        and query.get("tier") in (None, outcome.difficulty)
        and query.get("family") in (None, *get_family_labels(outcome))
        and matches_filter(outcome, query.get("filter", ""))
    ]
    return render_episode_list(outcomes)


def _render_task_in_runs(results: RedactedResults, run_ids: list[int], run_names: dict[int, str]) -> Node:
    """Render the steps of each run's first scored episode of the selected task, and links to all its repeats."""
    task_key = (st.query_params["task"], get_integer_parameter("seed") or 0)
    cards = []
    for run_id in run_ids:
        outcomes = [each for each in results.episodes(run_id) if (each.task_id, each.seed) == task_key]
        outcome = next((each for each in outcomes if each.score is not None), None)
        body: Node
        if outcome is None:
            body = p(".muted")["This run did not score this task."]
        elif results.is_withheld(outcome):
            body = render_notice(WITHHELD_MESSAGE)
        else:
            transcript = results.transcript(outcome.id)
            body = render_steps(EpisodeHistory.from_transcript(transcript, len(transcript.steps)))
        links = [[render_link(f"Repeat {each.repeat}", episode=each.id), render_outcome(each)] for each in outcomes]
        cards.append(render_card(task_key[0], h3[run_names[run_id]], body, aside=div(".chips")[links]))
    return div(".side-by-side")[cards]


def _show_episode(results: RedactedResults, run_names: dict[int, str]) -> None:
    episode_id = get_integer_parameter("episode")
    matches = ((run_id, each) for run_id in run_names for each in results.episodes(run_id) if each.id == episode_id)
    if (match := next(matches, None)) is None:
        raise ResultsError(f"{results.path} has no episode {st.query_params['episode'][:40]!r}")
    run_id, outcome = match
    run_link = render_link(run_names[run_id], run=run_id)
    if results.is_withheld(outcome):
        show_view([p[run_link], render_notice(WITHHELD_MESSAGE)], "replay-notice")
        return
    if outcome.error:
        show_view([p[run_link], render_notice(f"This episode is unscored: {outcome.error}", "bad")], "replay-notice")
    if (transcript := results.transcript(outcome.id)).opening:
        show_replay(outcome, transcript, run_link)
