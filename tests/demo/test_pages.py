"""The pages in Chromium, against `serve --ui`."""

import shutil
import socket
import subprocess
from dataclasses import replace
from threading import Event

import httpx
import pytest
import yaml
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from pipeline_doctor.baseline.recorder import EpisodeRecorder
from pipeline_doctor.baseline.records import EpisodeOutcome, EpisodeResult, EpisodeSlot, Transcript, TranscriptStep
from pipeline_doctor.baseline.results_writer import ResultsWriter
from pipeline_doctor.baseline.walkthrough import STEPS, TASK_ID
from pipeline_doctor.http_client import HttpEnvironment
from tests.demo.browser import ServerWithUi
from tests.server.waiting import TIMEOUT_SECONDS

FIXED_CODE = STEPS[-1].action["fixed_code"]


@pytest.fixture(scope="module")
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


@pytest.fixture(scope="module")
def markup_payload(listener):
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    return f'![x]({url}/md) <img src="{url}/html"> **bold** :red[x] "]; a [image="{url}/dot"] </style></textarea>'


def assert_markup_escaped(tab, listener):
    assert tab['[data-testid="stMain"] :is(img, image, strong, a[href^="http"])'].count() == 0
    with pytest.raises(BlockingIOError):
        listener.accept()


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory, markup_payload):
    directory = tmp_path_factory.mktemp("ui")
    rows = (
        f"{number},{'abc'[number % 3]},{number * 7 % 90},{('paid', 'void')[number % 4 == 0]}" for number in range(200)
    )
    (directory / "orders.csv").write_text("\n".join(["order_id,shop,amount,status", *rows]))
    (directory / "paid.py").write_text('result = df[df["status"] == "paid"]\n')
    (directory / "totals.sql").write_text("SELECT shop, SUM(amount) AS total FROM data GROUP BY shop\n")
    stages = [
        {"id": "paid", "inputs": ["orders"], "code": "paid.py"},
        {"id": "totals", "inputs": ["paid"], "code": "totals.sql"},
    ]
    manifest = {"name": "mine", "description": markup_payload, "sources": {"orders": "orders.csv"}, "stages": stages}
    (directory / "pipeline.yaml").write_text(yaml.safe_dump(manifest | {"outputs": ["totals"], "ticket": "Too high."}))
    with ServerWithUi(directory, "--pipeline", directory, allowed_hosts='["listed.test"]') as server_process:
        yield server_process


def test_walkthrough_solves_its_task(server, open_tab):
    tab = open_tab(server.ui_url)
    expect(tab[".node.failing"]).to_have_attribute("data-pick", "cast_revenue")
    for number, step in enumerate(STEPS, 1):
        tab.click_button(f"Run step {number}: {step.title.lower()}")
        tab.expect_steps(number)
    expect(tab[".headline"]).to_have_text("Solved1.00")
    expect(tab[".node.passing"]).to_have_count(3)
    expect(tab[".step th"].filter(has_text="revenue")).to_have_count(1)
    tab.click_button("Play a harder task")
    expect(tab[".task"].first).to_be_visible()


def test_two_tabs_run_independent_episodes(server, open_tab, markup_payload, listener):
    first = open_tab(server.ui_url, "play")
    second = open_tab(server.ui_url, "play")
    first.start_task(TASK_ID)
    second.start_task(TASK_ID)

    first.type_code("Submit fix", f"# {markup_payload}")
    expect(first[".painted .comment"]).to_have_text(f"# {markup_payload}")
    first.click_element("revenue_by_region")
    expect(first[".painted .keyword"].first).to_have_text("SELECT")
    first.click_element("cast_revenue")
    expect(first[".editor textarea"]).to_have_value(f"# {markup_payload}")
    first.send_code("Submit fix", f"raise ValueError({markup_payload!r})")
    expect(first[".step .failed"]).to_contain_text(markup_payload)
    first.select_tab("Query")
    first.send_code("Run query", f"result = pd.DataFrame({{{markup_payload!r}: [7]}})")
    expect(first[".step th"]).to_have_text(markup_payload)
    first.select_tab("Comment")
    first.fill_field("comment", markup_payload)
    first.click_button("Add comment")
    expect(first[".step blockquote"]).to_have_text(markup_payload)
    assert_markup_escaped(first, listener)
    first.select_tab("Fix")
    first.send_code("Submit fix", FIXED_CODE)
    expect(first[".headline"]).to_have_text("Solved1.00")
    expect(first[".step .added"].first).to_have_text(FIXED_CODE)

    second.page.get_by_role("button", name="Finish").dblclick()
    expect(second[".headline"]).to_have_text("Not solved0.00")
    second.expect_steps(1)
    expect(second[".missing"].first).to_be_visible()
    expect(second[".extra"].first).to_be_attached()
    expect(second[".fault-review"]).to_contain_text("not repairedcast_revenue")
    expect(second[".node.faulty"]).to_have_attribute("data-pick", "cast_revenue")
    expect(second[".node.passing"]).to_have_count(0)
    second.click_button("Play again")
    second.expect_steps(0)
    second.page.go_back()
    expect(second[".headline"]).to_have_text("Not solved0.00")


def test_episode_keeps_its_work_and_wastes_no_step(server, open_tab):
    tab = open_tab(server.ui_url, f"play?task={TASK_ID}")
    tab.page.set_viewport_size({"width": 1280, "height": 720})
    expect(tab[".send"]).to_be_in_viewport(ratio=1)
    original_code = tab[".editor textarea"].input_value()
    tab.click_button("Submit fix")
    tab.expect_notice("The code is unchanged.")
    tab.type_code("Submit fix", "result = df.head(0)")
    tab[".action-form"].evaluate("form => { form.requestSubmit(); form.requestSubmit(); }")
    tab.expect_steps(1)
    tab.type_code("Submit fix", "# draft")
    tab.select_tab("Comment")
    tab.fill_field("comment", "unsent")
    tab.select_tab("Query")
    tab.send_code("Run query", "result = pd.DataFrame({'n': [10, -2, 9.5]})")
    tab.click_button("n")
    expect(tab[".step td"]).to_have_text(["-2.0", "9.5", "10.0"])
    tab.click_button("Enlarge and chart")
    expect(tab['[role="dialog"] .mark-rect path']).to_have_count(3)
    tab.page.go_back()

    tab.page.reload()
    tab.expect_steps(2)
    tab.select_tab("Comment")
    expect(tab['[name="comment"]']).to_have_value("unsent")
    tab.select_tab("Fix")
    expect(tab[".editor textarea"]).to_have_value("# draft")
    tab.click_button("Restore original")
    expect(tab[".editor textarea"]).to_have_value(original_code)
    tab.send_code("Submit fix", original_code.replace("result", "result ", 1))
    tab.expect_steps(3)


def discard_episode(tab):
    tab.wait_until_idle(tab['[data-testid="stPopoverButton"]']).click()
    tab.click_button("Discard episode")


def test_custom_generated_and_scenario_tasks(server, open_tab, markup_payload, listener, tmp_path):
    tab = open_tab(server.ui_url, "play")
    tab.wait_until_idle(tab.page.get_by_role("combobox", name="Difficulty")).click()
    expect(tab.page.get_by_role("option", name="easy")).to_be_visible()
    expect(tab.page.get_by_role("option", name="expert")).to_have_count(0)
    tab.page.keyboard.press("Escape")
    tab.start_generated_task("mine")
    expect(tab[".task-context"]).to_contain_text(markup_payload)
    expect(tab[".scoreboard"]).to_contain_text("hidden until the end")
    assert_markup_escaped(tab, listener)

    expect(tab[".evidence button"]).to_have_text(["last_good_orders", "last_good_totals"])
    tab.click_element("totals")
    expect(tab['[name="stage_id"]']).to_have_value("totals")
    tab.send_code("Submit fix", "SELECT 'a | b' AS shop, 1 AS total")
    tab.expect_steps(1)
    tab.select_tab("Compare")
    tab.click_button("Compare reference")
    expect(tab[".latest-result tbody"].last.locator("td")).to_have_text(['"a | b"', "1"])

    discard_episode(tab)
    tab.start_task("mine-repair")
    tab.select_tab("More")
    tab.select_action("edit_stage")
    tab.fill_field("old_text", '== "paid"')
    tab.fill_field("new_text", '!= "void"')
    tab.click_button("Edit stage")
    tab.expect_steps(1)
    tab.click_button("Finish")
    with tab.page.expect_download() as download:
        tab.click_button("Download patch")
    shutil.copy(server.directory / "paid.py", tmp_path)
    subprocess.run(["git", "apply", download.value.path()], cwd=tmp_path, check=True)
    assert (tmp_path / "paid.py").read_text() == 'result = df[df["status"] != "void"]\n'

    tab.click_button("New task")
    tab.start_generated_task("test")
    tab.click_button("Finish")
    expect(tab[".st-key-panels"]).to_contain_text("Not shown: expected rows are never shown for the test split.")
    expect(tab[".grade-card"]).to_contain_text("Faults are withheld.")

    tab.click_button("New task")
    tab.start_task("quality_easy")
    expect(tab[".task-context .meters"]).to_contain_text("uniqueness")
    tab.select_action("drop_duplicates")
    tab.fill_field("subset", "email, phone")
    tab.click_button("Drop duplicates")
    expect(tab[".step .added"]).to_contain_text("subset=['email', 'phone']")
    expect(tab['.node[data-pick^="drop_duplicates"]']).to_be_visible()

    discard_episode(tab)
    tab.start_task("sql_easy")
    tab.send_code("Run", "CREATE TABLE scratch AS SELECT 1 AS one")
    expect(tab['.node[data-pick="scratch"]']).to_contain_text("1 row")
    node_count = tab[".node"].count()
    search = tab.page.get_by_label("Find a table")
    search.fill("scrat")
    expect(tab[".node:not(.unmatched)"]).to_have_count(1)
    search.press("Enter")
    expect(tab[".node.selected"]).to_have_attribute("data-pick", "scratch")
    tab.click_button("Lineage")
    expect(tab[".node"]).not_to_have_count(node_count)
    tab.click_button("Fit")
    fitted_width = tab[".node.selected"].bounding_box()["width"]
    tab.click_button("Zoom in")
    assert tab[".node.selected"].bounding_box()["width"] > fitted_width


def test_api_callers_cannot_read_the_review_that_the_web_app_shows(server):
    session = {"session_id": server.http.post("/reset", json={"task_id": TASK_ID}).json()["session_id"]}
    assert server.http.post("/step", json={"action": {"action_type": "skip"}, **session}).json()["done"]
    assert server.http.get("/review", params=session).status_code == 403


def write_results(server, markup_payload):
    opening = server.http.post("/reset", json={"task_id": TASK_ID}).json()["observation"] | {"ticket": markup_payload}
    passing = dict.fromkeys(opening["stage_statuses"], "PASSING")
    malformed = TranscriptStep(
        {"action_type": [markup_payload, "\ud83d"]}, markup_payload, True, 0, 0, False, opening["stage_statuses"], {}
    )
    fix = TranscriptStep(
        STEPS[-1].action,
        "",
        False,
        1,
        1,
        True,
        passing,
        {"cast_revenue": f"{FIXED_CODE}# {markup_payload}"},
        reasoning="Cast it.",
    )
    solved = EpisodeOutcome(
        TASK_ID,
        0,
        0,
        "a",
        "easy",
        score=1,
        solved=True,
        steps=2,
        fault_kinds=[markup_payload],
        fault_families=[markup_payload],
    )
    failed = replace(solved, seed=1, pipeline="b", score=0, solved=False, fault_families=["joins"])
    test_split_outcome = replace(solved, task_id="test-easy-0", fault_families=["kept back"])
    transcript = Transcript(opening, [malformed, fix], [{"role": "assistant", "content": markup_payload}])
    with ResultsWriter(server.results) as writer:
        writer.add_episode(
            writer.get_or_create_run("cut off", {}),
            EpisodeResult(EpisodeOutcome(TASK_ID, 0, 0, error=markup_payload), Transcript()),
        )
        for outcome in (solved, failed, test_split_outcome):
            writer.add_episode(
                writer.get_or_create_run(markup_payload, {"library_versions": {"pandas": "9.9"}}),
                EpisodeResult(outcome, transcript),
            )


def record_episode(server, run_name, task_id, actions):
    with HttpEnvironment(server.url) as client, ResultsWriter(server.results) as writer:
        recorder = EpisodeRecorder(client, EpisodeSlot(task_id, seed=0, repeat=0), Event())
        recorder.start_episode(feedback=None)
        for action in actions:
            recorder.apply_action(action)
        writer.add_episode(
            writer.get_or_create_run(run_name, {"label": run_name}),
            EpisodeResult(recorder.outcome, recorder.transcript),
        )


def test_runs_page_ranks_replays_and_compares_while_results_are_written(server, open_tab, markup_payload, listener):
    tab = open_tab(server.ui_url, "runs")
    tab.expect_notice("There is no file results.db")
    server.results.write_text("not a database, though long enough to be taken for one" * 9)
    tab.expect_notice("cannot use results.db as a results file")
    server.results.unlink()

    write_results(server, markup_payload)
    expect(tab[".leaderboard"]).to_have_count(3)
    expect(tab[".leaderboard tbody tr"].first).to_contain_text(f"1{markup_payload}50%")
    expect(tab[".leaderboard tbody tr"].first).to_contain_text("pandas 9.9")
    expect(tab[".heat-map"].first.locator("th")).to_have_text(["Run", markup_payload, "joins"])
    expect(tab[".heat-map"].first.locator(".heat b")).to_have_text(["100%", "0%"])
    expect(tab[".heat-map th"].filter(has_text="withheld")).to_have_count(1)
    expect(tab[".marks"].first).to_contain_text("Step budget")
    assert_markup_escaped(tab, listener)

    tab.click_link("cut off")
    tab.click_link(TASK_ID)
    tab.expect_notice(f"This episode is unscored: {markup_payload}")
    tab.click_link("cut off")
    tab.click_link("All runs")
    tab.click_link("100% 1 task")
    expect(tab[".episodes .chip"]).to_have_text(["solved"])
    tab.click_link(TASK_ID)
    expect(tab[".ticket .prose"]).to_have_text(markup_payload)
    tab.click_button("Next")
    expect(tab[".step .failed"]).to_have_text(markup_payload)
    expect(tab[".node.failing"]).to_have_count(1)
    tab.click_button("End")
    expect(tab[".node.passing"]).to_have_count(3)
    expect(tab[".painted"]).to_contain_text(markup_payload)
    expect(tab[".step .reasoning"]).to_have_text("Cast it.")
    expect(tab[".panel .section pre"]).to_have_text(markup_payload)
    expect(tab[".st-key-panels"]).to_contain_text("this server builds a different task")
    assert_markup_escaped(tab, listener)
    tab.page.go_back()
    tab.expect_steps(1)

    tab.click_link(markup_payload)
    tab.fill_field("filter", "Easy FAILED")
    tab['[name="filter"]'].press("Enter")
    expect(tab[".episodes .chip"]).to_have_text(["failed"])
    tab.page.go_back()
    tab.click_link("test-easy-0")
    tab.expect_notice("--open-test-split")
    tab.expect_steps(0)

    tab.click_link(markup_payload)
    record_episode(server, "idle", TASK_ID, [{"action_type": "finish"}])
    tab.page.get_by_label("Compare with").select_option(label="idle")
    expect(tab[".comparison td"]).to_have_text([TASK_ID, "0", "1.00", "0.00", "-1.00"])
    tab.click_link(TASK_ID)
    expect(tab[".side-by-side .chips .chip"]).to_have_text(["solved", "failed"])
    tab[".side-by-side a"].last.click()
    tab.click_button("End")
    expect(tab[".fault-review"]).to_contain_text("not repairedcast_revenue")


@pytest.mark.parametrize(
    ("host", "origin", "is_allowed"),
    [
        ("127.0.0.1:{}", "http://127.0.0.1:{}", True),
        ("localhost:{}", "http://localhost:{}", True),
        ("listed.test", "https://listed.test", True),
        ("rebound.test:{}", "http://rebound.test:{}", False),
        ("127.0.0.1:{}", "http://foreign.test", False),
        ("127.0.0.1:{}", "http://127.0.0.1:1", False),
        ("127.0.0.1:{}", "null", False),
    ],
)
def test_host_and_origin_are_validated(server, host, origin, is_allowed):
    host = host.format(server.ui_port)
    origin = origin.format(server.ui_port)
    response = httpx.get(server.ui_url, headers={"Host": host, "Origin": origin}, timeout=TIMEOUT_SECONDS)
    assert response.status_code == (200 if is_allowed else 403)
    assert "frame-ancestors 'self'" in response.headers["content-security-policy"]
    with socket.create_connection(("127.0.0.1", server.ui_port)) as connection:
        try:
            url = f"ws://{host}/_stcore/stream"
            with connect(url, sock=connection, origin=origin, subprotocols=["streamlit"], open_timeout=TIMEOUT_SECONDS):
                is_connected = True
        except InvalidStatus:
            is_connected = False
    assert is_connected == is_allowed
