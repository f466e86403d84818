import json
from html import unescape
from itertools import combinations
from re import findall, sub
from threading import Event

import pytest
from htpy import div
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pipeline_doctor.baseline.recorder import EpisodeRecorder
from pipeline_doctor.baseline.records import EpisodeOutcome, EpisodeResult, EpisodeSlot, Transcript
from pipeline_doctor.baseline.results_writer import ResultsWriter
from pipeline_doctor.baseline.walkthrough import STEPS
from pipeline_doctor.demo.action_input import build_action
from pipeline_doctor.demo.graph_layout import NODE_HEIGHT, compute_layout
from pipeline_doctor.demo.history import EpisodeHistory
from pipeline_doctor.demo.run_data import RedactedResults, rank_runs
from pipeline_doctor.demo.views.action_result import render_action_result
from pipeline_doctor.demo.views.diff import render_diff
from pipeline_doctor.demo.views.grade import render_review
from pipeline_doctor.demo.views.task_context import render_prose
from pipeline_doctor.errors import ActionError
from pipeline_doctor.server.sessions.review import build_review
from tests.baseline.mock_chat import TASK_ID, read_episodes

property_settings = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def extract_texts(view, pattern):
    return [unescape(sub("<.*?>", "", match)) for match in findall(pattern, str(div[view]))]


@settings(property_settings, max_examples=20)
@given(st.lists(st.sets(st.integers(0, 11), max_size=3), min_size=1, max_size=12))
def test_layout_is_left_to_right_without_overlap(parent_indices):
    edges = tuple(
        (parent, index) for index, parents in enumerate(parent_indices) for parent in parents if parent < index
    )
    layout = compute_layout((100,) * len(parent_indices), edges)
    centers = layout.centers
    assert all(centers[parent][0] + 100 < centers[child][0] for parent, child in edges)
    assert all(abs(a[0] - b[0]) > 100 or abs(a[1] - b[1]) > NODE_HEIGHT for a, b in combinations(centers, 2))
    for (parent, child), spline in zip(edges, layout.splines, strict=True):
        assert (spline[0][1], spline[-1][1]) == pytest.approx((centers[parent][1], centers[child][1]), abs=2)


@pytest.mark.parametrize(
    ("action_type", "texts", "message"),
    [
        ("add_comment", {"comment": ""}, "comment: Field required"),
        ("inspect_data", {"stage_id": "revenue_by_region", "column": "order_id"}, "has no column 'order_id'"),
        ("read_stages", {"stage_ids": "cast_revenue, missing"}, "no table 'missing'"),
        ("edit_stage", {"stage_id": "cast_revenue", "old_text": "absent", "new_text": ""}, "occurs 0 times"),
    ],
)
def test_form_mistakes_are_rejected(env, action_type, texts, message):
    with pytest.raises(ActionError, match=message):
        build_action(env.reset(TASK_ID), action_type, texts)


def render_last_result(observation):
    return render_action_result(observation.last_action_result, observation.last_action_table)


@settings(property_settings, max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(values=st.lists(st.text('ab |"\\<>&\n', max_size=8), min_size=1, max_size=6))
def test_query_result_is_rendered_as_a_table(env, values):
    env.reset(TASK_ID)
    code = f"print('printed')\nresult = pd.DataFrame({{'a | b': {values!r}, 'index': range({len(values)})}})"
    observation, *_ = env.step({"action_type": "query", "engine": "pandas", "code": code})
    view = render_last_result(observation)
    assert extract_texts(view, "<th>(.*?)</th>") == ["a | b", "index"]
    expected_cells = [cell for index, value in enumerate(values) for cell in (json.dumps(value), str(index))]
    assert extract_texts(view, "<td>(.*?)</td>") == expected_cells
    assert extract_texts(view, "(?s)<pre.*?>(.*?)</pre>") == ["printed", observation.last_action_result]


def test_replay_renders_the_same_table_as_the_live_episode(env, tmp_path):
    recorder = EpisodeRecorder(env, EpisodeSlot(TASK_ID, seed=0, repeat=0), Event())
    recorder.start_episode(feedback=None)
    recorder.apply_action({"action_type": "inspect_data", "stage_id": "cast_revenue"})
    with ResultsWriter(tmp_path / "results.db") as writer:
        writer.add_episode(writer.get_or_create_run("run", {}), EpisodeResult(recorder.outcome, recorder.transcript))
    ((_, transcript),) = read_episodes(tmp_path / "results.db")
    view = render_last_result(EpisodeHistory.from_transcript(transcript, 1).observation)
    assert str(div[view]) == str(div[render_last_result(recorder.observation)])
    assert {"revenue", "distinct"} <= set(extract_texts(view, "<th>(.*?)</th>"))
    assert extract_texts(view, '"muted">(.*?)</div>') == recorder.observation.last_action_result.splitlines()[:1]


def test_review_pairs_rows_and_reports_only_the_differing_cells(env):
    env.reset(TASK_ID)
    env.step(STEPS[-1].action | {"fixed_code": STEPS[-1].action["fixed_code"] + "\nresult['revenue'] *= 2"})
    env.step({"action_type": "finish"})
    review = build_review(env.episode).model_dump()
    (table,) = review["tables"]
    assert len(table["changed_rows"]) == table["expected"]["row_count"]
    for row in table["changed_rows"]:
        assert "region" not in row["actual"]
        assert row["actual"]["revenue"] == pytest.approx(2 * row["expected"]["revenue"], abs=0.02)
    cell_count = sum(len(row["actual"]) for row in table["changed_rows"])
    assert len(extract_texts(render_review(review), "<td><del>(.*?)</del>")) == cell_count


def test_runs_are_ranked_on_the_tasks_that_all_of_them_scored(tmp_path):
    scores_by_run = {"complete": [1, 0], "outage": [1, None], "partial": [1]}
    with ResultsWriter(tmp_path / "results.db") as writer:
        for name, scores in scores_by_run.items():
            for index, score in enumerate(scores):
                outcome = EpisodeOutcome(f"train-easy-{index}", 0, 0, score=score, solved=score == 1)
                writer.add_episode(
                    writer.get_or_create_run(name, {"label": name}), EpisodeResult(outcome, Transcript())
                )
    with RedactedResults(tmp_path / "results.db", open_test_split=False) as results:
        rates = [{each.run.name: each.solve_rate.value for each in group.summaries} for group in rank_runs(results)]
    assert rates == [{"complete": 1, "outage": 1}, {"partial": 1}]


def test_result_without_a_table_is_rendered_as_text():
    text = "2 rows, 2 columns\na | b\n1 | <2>"
    assert extract_texts(render_action_result(text, None), "(?s)<pre.*?>(.*)</pre>") == [text]


def test_diff_highlights_changed_tokens():
    view = render_diff('keep\nx = df.merge(b, how="outer")', 'keep\nx = df.merge(b, how="left")')
    assert extract_texts(view, "<mark>(.*?)</mark>") == ["outer", "left"]
    assert extract_texts(view, '"added">(.*?)</div>') == ['x = df.merge(b, how="left")']


def test_prose_joins_wrapped_lines_and_keeps_lists():
    view = render_prose("Split `it`, with\nthese columns:\n- one, which\n  wraps\n- two\n\nDone.")
    assert extract_texts(view, "<p>(.*?)</p>") == ["Split it, with these columns:", "Done."]
    assert extract_texts(view, "<li>(.*?)</li>") == ["one, which wraps", "two"]
