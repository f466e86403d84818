"""`repair` on small broken pipelines, with a scripted endpoint."""

import json
import os
import signal
import subprocess
import sys
from collections import defaultdict
from random import Random

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp import ClientSession, StdioServerParameters, stdio_client

from benchmarks.repair import export_broken_pipeline, generate_faulty_tasks, is_script_verified
from pipeline_doctor import Environment
from pipeline_doctor.errors import NoSuchTask
from pipeline_doctor.http_client import HttpEnvironment
from pipeline_doctor.tasks.broken.patch_files import FileEdit, format_diff
from tests.baseline.mock_chat import build_error_reply, build_tool_reply, invoke_cli
from tests.importers.dbt_builder import ProjectBuilder
from tests.server.harness import ServerProcess

CORRECT_LINES = "select sale_id,\n  first || ' ' || last as seller,\n  qty * price as amount\nfrom sales\n"
RAISING_LINES = CORRECT_LINES.replace("qty", "quantity")
SILENT_LINES = CORRECT_LINES.replace("qty *", "qty +")
TOTALS = "select seller, sum(amount) as revenue from lines group by seller\n"
FINISH = {"action_type": "finish"}
COMPARE = {"action_type": "compare_reference"}
DUMP_SALES = {"action_type": "query", "engine": "pandas", "code": "print(sales.to_csv())"}
EXPECTED_OUTPUTS = {"totals": {"expected": "totals.csv"}}


def generate_sales(seed):
    random = Random(seed)
    return [
        {
            "sale_id": index,
            "first": random.choice(["Ann", "Bob", "Cy"]),
            "last": random.choice(["Lee", "Ray"]),
            "qty": random.randint(1, 9),
            "price": random.randint(100, 30_000) / 100,
            "tax_id": f"CANARY-{index:05}",
        }
        for index in range(60)
    ]


def compute_totals(sales):
    totals = defaultdict(float)
    for sale in sales:
        totals[f"{sale['first']} {sale['last']}"] += sale["qty"] * sale["price"]
    return {seller: round(revenue, 2) for seller, revenue in sorted(totals.items())}


SALES = generate_sales(0)
REVENUES = compute_totals(SALES)


def write_csv(path, rows):
    path.write_text("".join(f"{','.join(map(str, row))}\n" for row in (rows[0], *(row.values() for row in rows))))


def write_totals(path, sales):
    write_csv(path, [{"seller": seller, "revenue": revenue} for seller, revenue in compute_totals(sales).items()])


def write_pipeline(root, lines, contract=None, sales=SALES, **manifest):
    directory = root / "pipeline"
    directory.mkdir()
    write_csv(directory / "sales.csv", sales)
    write_totals(directory / "totals.csv", SALES)
    (directory / "lines.sql").write_bytes(lines.encode())
    (directory / "totals.sql").write_text(TOTALS)
    stages = [
        {"id": "lines", "inputs": ["sales"], "code": "lines.sql", "contract": contract},
        {"id": "totals", "inputs": ["lines"], "code": "totals.sql"},
    ]
    defaults = {"name": "shop", "sources": {"sales": "sales.csv"}, "stages": stages, "outputs": ["totals"]}
    (directory / "pipeline.yaml").write_text(yaml.safe_dump(defaults | manifest))
    return directory


def build_fix(code, stage_id="lines"):
    return {"action_type": "submit_fix", "stage_id": stage_id, "fixed_code": code}


def run_repair(chat, directory, *actions, options=()):
    chat.script = [build_tool_reply(item) if isinstance(item, dict) else item for item in (*actions, FINISH)]
    return invoke_repair(directory, "--model", "scripted", "--base-url", chat.url, "--retries", 0, *options)


def invoke_repair(directory, *options):
    return invoke_cli("repair", directory, "--output", directory.parent / "fix.patch", *options)


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def apply_with_git(directory, patch_path):
    subprocess.run(["git", "-C", directory, "apply", patch_path], check=True, capture_output=True)


def get_sent_text(chat):
    return json.dumps(chat.requests)


def test_an_exception_is_repaired_without_sending_unread_columns(chat, tmp_path):
    directory = write_pipeline(tmp_path, RAISING_LINES)
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    files = read_files(directory)
    comment = {"action_type": "add_comment", "comment": "The column was renamed."}
    result = run_repair(chat, directory, DUMP_SALES, comment, build_fix(CORRECT_LINES))
    assert result.exit_code == 0, result.output
    assert "Step 3 of 40: submit_fix lines" in result.stderr
    for text in (
        "The column was renamed.",
        "totals: not produced -> 6 rows",
        f"total of revenue: none -> {sum(REVENUES.values()):.12g}",
        "--allow-column sales.qty,",
        "the values of totals",
        "20 of 60 rows of sales",
    ):
        assert text in result.stdout
    assert "tax_id" in get_sent_text(chat) and "CANARY" not in get_sent_text(chat) + result.output
    assert read_files(directory) == files
    apply_with_git(directory, tmp_path / "fix.patch")
    assert (directory / "lines.sql").read_text() == CORRECT_LINES


def test_an_allowed_column_is_sent(chat, tmp_path):
    directory = write_pipeline(tmp_path, RAISING_LINES)
    result = run_repair(chat, directory, DUMP_SALES, options=["--allow-column", "sales.tax_id"])
    assert (result.exit_code, "CANARY" in get_sent_text(chat)) == (3, True)
    assert not (tmp_path / "fix.patch").exists()


def test_a_ticket_alone_gives_an_unverified_patch_that_is_not_applied(chat, tmp_path):
    directory = write_pipeline(tmp_path, SILENT_LINES)
    result = run_repair(chat, directory, build_fix(CORRECT_LINES), options=["--ticket", "Revenue is low.", "--apply"])
    assert result.exit_code == 3 and "UNVERIFIED" in result.stdout
    assert "Revenue is low." in get_sent_text(chat)
    assert (tmp_path / "fix.patch").read_text().startswith("# pipeline-doctor repair: unverified\n")
    assert (directory / "lines.sql").read_text() == SILENT_LINES


def test_half_of_the_wrong_expected_rows_are_held_back(chat, tmp_path):
    directory = write_pipeline(tmp_path, SILENT_LINES, outputs=EXPECTED_OUTPUTS)
    dump = {"action_type": "query", "engine": "sql", "code": "select * from last_good_totals"}
    result = run_repair(chat, directory, dump, COMPARE, build_fix(CORRECT_LINES), COMPARE, options=["--apply"])
    assert result.exit_code == 0, result.output
    shown = {seller: revenue for seller, revenue in REVENUES.items() if f"{revenue:.12g}" in get_sent_text(chat)}
    assert len(shown) == 3
    assert "0 of 1 published tables match" in get_sent_text(chat)
    assert chat.requests[-1]["messages"][-1]["content"].startswith("1 of 1 published tables match")
    assert (directory / "lines.sql").read_text() == CORRECT_LINES

    (directory / "lines.sql").write_text(SILENT_LINES)
    result = run_repair(chat, directory, build_fix(build_case_query(shown), "totals"))
    assert result.exit_code == 3 and "3 of 6 expected rows are missing" in result.stdout
    assert (tmp_path / "fix.patch.1").read_text().startswith("# pipeline-doctor repair: verified\n")


def build_case_query(revenues):
    cases = " ".join(f"when '{seller}' then {revenue}" for seller, revenue in revenues.items())
    return TOTALS.replace("sum(amount)", f"case seller {cases} else sum(amount) end")


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (build_case_query(REVENUES), "contains values of an expected table"),
        (
            " union all ".join(
                f"select '{name}' as seller, {round(value * 100)} / 100.0 as revenue"
                for name, value in REVENUES.items()
            ),
            "does not depend on its input",
        ),
    ],
    ids=["lookup", "constant"],
)
def test_a_hard_coded_copy_of_the_whole_expected_table_is_not_verified(chat, tmp_path, code, reason):
    result = run_repair(
        chat, write_pipeline(tmp_path, SILENT_LINES, outputs=EXPECTED_OUTPUTS), build_fix(code, "totals")
    )
    assert result.exit_code == 3 and reason in result.stdout


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (f"{CORRECT_LINES} where 0", "has no rows"),
        (f"{CORRECT_LINES} limit 1", "truncates"),
        (CORRECT_LINES.replace("qty * price", "null"), "every value of amount is null"),
        (CORRECT_LINES.replace("qty * price", "0"), "amount is replaced with a constant"),
    ],
)
def test_hiding_an_exception_is_not_verified(chat, tmp_path, code, reason):
    result = run_repair(chat, write_pipeline(tmp_path, RAISING_LINES), build_fix(code))
    assert result.exit_code == 3 and reason in result.stdout


def test_a_contract_is_checked_on_rows_that_the_agent_did_not_see(chat, tmp_path):
    directory = write_pipeline(tmp_path, CORRECT_LINES, {"unique": ["sale_id"]}, sales=SALES + SALES[:20])

    def deduplicate_visible_ids(request):
        ids = request["messages"][-1]["content"].partition("\n")[0]
        return build_tool_reply(build_fix(f"{CORRECT_LINES} where sale_id not in ({ids})"))

    code = "print(*sales.sale_id[sales.sale_id.duplicated()], sep=',')"
    result = run_repair(chat, directory, DUMP_SALES | {"code": code}, deduplicate_visible_ids)
    assert "lines: PASSING" in get_sent_text(chat)
    assert result.exit_code == 3 and "sale_id repeats" in result.stdout
    assert run_repair(chat, directory, build_fix(CORRECT_LINES.replace("select", "select distinct"))).exit_code == 0


def test_another_batch_is_held_back_whole(chat, tmp_path):
    batches = [{"sales": "february.csv", "totals": {"expected": "february_totals.csv"}}]
    directory = write_pipeline(tmp_path, SILENT_LINES, outputs=EXPECTED_OUTPUTS, batches=batches)
    write_csv(directory / "february.csv", generate_sales(1))
    write_totals(directory / "february_totals.csv", generate_sales(1))
    result = run_repair(chat, directory, COMPARE, build_fix(build_case_query(REVENUES), "totals"))
    assert "6 of 6 rows" in get_sent_text(chat)
    assert not any(str(revenue) in get_sent_text(chat) for revenue in compute_totals(generate_sales(1)).values())
    assert result.exit_code == 3 and "FAIL  totals equals its expected table on `batches.0`" in result.stdout
    assert run_repair(chat, directory, build_fix(CORRECT_LINES)).exit_code == 0


def test_private_values_in_an_expected_table_are_checked_but_not_sent(chat, tmp_path):
    directory = write_pipeline(tmp_path, SILENT_LINES, outputs={"lines": {"expected": "lines.csv"}})
    rows = [
        {"sale_id": sale["sale_id"], "amount": sale["qty"] * sale["price"], "reference": f"ID {sale['tax_id']}"}
        for sale in SALES
    ]
    write_csv(directory / "lines.csv", rows)
    (directory / "totals.sql").write_text("select sum(amount) as revenue from lines")
    code = "select sale_id, qty * price as amount, 'ID ' || tax_id as reference from sales"
    dump = DUMP_SALES | {"code": "print(last_good_lines.to_csv())"}
    result = run_repair(chat, directory, dump, COMPARE, build_fix(code), COMPARE)
    assert result.exit_code == 0 and "--allow-column sales.tax_id" in result.stdout
    assert "it omits reference" in get_sent_text(chat) and "CANARY" not in get_sent_text(chat) + result.output


def test_the_patch_keeps_only_effective_edits_and_the_files_own_bytes(chat, tmp_path):
    template = "\ufeff" + SILENT_LINES.replace("price", "price * __RATE__").replace("\n", "\r\n")
    directory = write_pipeline(tmp_path, template, outputs=EXPECTED_OUTPUTS, parameters={"rate": [1, 2]})
    code = "-- Fixed.\n" + CORRECT_LINES.replace("price", "price * 1").replace("from", "FROM").rstrip()
    result = run_repair(chat, directory, build_fix(code), build_fix(TOTALS.replace("select", "SELECT"), "totals"))
    assert result.exit_code == 0, result.output
    apply_with_git(directory, tmp_path / "fix.patch")
    assert (directory / "lines.sql").read_bytes() == template.replace("qty +", "qty *").encode()
    assert (directory / "totals.sql").read_text() == TOTALS


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    texts=st.lists(st.text("ab-+\\ é\n\r\f", min_size=1, max_size=20), min_size=2, max_size=2, unique=True),
    name=st.sampled_from(["a.sql", "my stage.sql", 'é "b".py']),
)
def test_git_applies_the_diff_of_any_two_texts(tmp_path_factory, texts, name):
    directory = tmp_path_factory.mktemp("diff")
    (directory / name).write_bytes(texts[0].encode())
    (directory / "fix.patch").write_bytes(format_diff([FileEdit(directory, name, *texts)]).encode())
    apply_with_git(directory, "fix.patch")
    assert (directory / name).read_bytes() == texts[1].encode()


def test_a_stale_patch_is_refused(chat, tmp_path):
    directory = write_pipeline(tmp_path, RAISING_LINES)

    def edit_file_meanwhile(request):
        (directory / "totals.sql").write_text(f"-- Edited.\n{TOTALS}")
        return build_tool_reply(build_fix(CORRECT_LINES))

    for result in (
        run_repair(chat, directory, edit_file_meanwhile, options=["--apply"]),
        invoke_repair(directory, "--reuse", "--apply"),
    ):
        assert result.exit_code == 1 and "stale" in result.stderr
    assert (directory / "lines.sql").read_text() == RAISING_LINES
    (directory / "totals.sql").write_text(TOTALS)
    assert invoke_repair(directory, "--reuse", "--apply").exit_code == 0
    assert (directory / "lines.sql").read_text() == CORRECT_LINES


def send_termination_signal(request):
    os.kill(os.getpid(), signal.SIGTERM)
    return build_tool_reply(DUMP_SALES)


@pytest.mark.parametrize(("reply", "exit_code"), [(send_termination_signal, 130), (build_error_reply(503, "down"), 1)])
def test_an_interrupted_repair_keeps_its_edits_and_continues(chat, tmp_path, reply, exit_code):
    directory = write_pipeline(tmp_path, RAISING_LINES)
    files = read_files(directory)
    assert run_repair(chat, directory, build_fix(CORRECT_LINES), reply, options=["--apply"]).exit_code == exit_code
    patch = (tmp_path / "fix.patch").read_text()
    assert "unverified" in patch and "+  qty * price" in patch
    assert read_files(directory) == files
    assert run_repair(chat, directory, options=["--apply"]).exit_code == 0
    assert (directory / "lines.sql").read_text() == CORRECT_LINES


def test_edits_are_verified_if_the_endpoint_refuses_to_continue(chat, tmp_path):
    directory = write_pipeline(tmp_path, RAISING_LINES)
    result = run_repair(chat, directory, build_fix(CORRECT_LINES), build_error_reply(400, "content filter"))
    assert result.exit_code == 0 and "cannot continue" in result.stderr


@pytest.mark.parametrize(
    ("manifest", "options", "message"),
    [
        ({"outputs": {"totals": {"expected": "../x.csv"}}}, [], "outside the pipeline directory"),
        ({"batches": [{"sales": {"expected": "totals.csv"}}]}, [], "batches.0.sales"),
        ({}, ["--allow-column", "qty"], "source.column"),
        ({}, ["--allow-column", "sales.count"], "no column 'count'"),
        ({}, ["--output", "pipeline/lines.sql"], "is not from `repair`"),
        ({}, ["--reuse"], "only one of"),
    ],
)
def test_bad_input_is_refused_before_any_request(chat, tmp_path, monkeypatch, manifest, options, message):
    monkeypatch.chdir(tmp_path)
    result = run_repair(chat, write_pipeline(tmp_path, RAISING_LINES, **manifest), options=options)
    assert (result.exit_code, chat.requests) == (1, []) and message in result.stderr


def test_the_patch_of_a_dbt_project_applies_to_the_model_file(chat, tmp_path):
    project = ProjectBuilder(tmp_path)
    template = "{{ config(materialized='table') }}\nselect id, amount\nfrom {{ ref('raw_orders') }}\nwhere amount > 5\n"
    project.add_model("orders", template)
    project.import_project()
    directory = project.output_directory
    (directory / "orders.csv").write_text("id,amount\n1,7\n2,10\n3,5\n")
    manifest = yaml.safe_load((directory / "pipeline.yaml").read_text())
    (directory / "pipeline.yaml").write_text(
        yaml.safe_dump(manifest | {"outputs": {"orders": {"expected": "orders.csv"}}})
    )
    result = run_repair(
        chat, directory, {"action_type": "edit_stage", "stage_id": "orders", "old_text": ">", "new_text": ">="}
    )
    assert result.exit_code == 0, result.output
    model_path = project.directory / "models" / "orders.sql"
    apply_with_git(project.directory, tmp_path / "fix.patch")
    assert model_path.read_text() == template.replace(">", ">=")
    assert "stale" in invoke_repair(directory, "--reuse", "--apply").stderr
    model_path.write_text(template)
    assert invoke_repair(directory, "--reuse", "--apply").exit_code == 0
    assert ">=" in model_path.read_text() and ">=" in (directory / "stages" / "orders.sql").read_text()


def test_a_working_pipeline_offers_no_repair_task(tmp_path):
    with Environment([write_pipeline(tmp_path, CORRECT_LINES)]) as env, pytest.raises(NoSuchTask, match="ticket"):
        env.reset("shop-repair")


def test_masked_and_held_out_values_are_not_sent(chat, tmp_path):
    directory = write_pipeline(tmp_path, SILENT_LINES, outputs=EXPECTED_OUTPUTS, mask_columns=["sales.first"])
    assert run_repair(chat, directory, COMPARE, build_fix(CORRECT_LINES), COMPARE).exit_code == 0
    assert "it omits seller" in get_sent_text(chat) and "Bob" not in get_sent_text(chat)
    with (directory / "pipeline.yaml").open("a") as file:
        file.write("holdout: 0.5\n")
    chat.requests.clear()
    assert run_repair(chat, directory, DUMP_SALES, build_fix(CORRECT_LINES)).exit_code == 0
    assert "last_good_totals" not in get_sent_text(chat)
    assert 15 < sum(f",{sale['price']}," in get_sent_text(chat) for sale in SALES) < 45


def test_the_episode_is_served_over_http(tmp_path):
    directory = write_pipeline(tmp_path, SILENT_LINES, outputs=EXPECTED_OUTPUTS, ticket="Revenue is low.")
    with ServerProcess(tmp_path, "--pipeline", str(directory)) as server, HttpEnvironment(server.url) as client:
        observation = client.reset("shop-repair", 7)
        assert (
            observation.ticket.startswith("Revenue is low.") and observation.tables["last_good_totals"].row_count == 3
        )
        client.step(build_fix(CORRECT_LINES))
        assert client.step(FINISH)[1] == 1.0
        options = ("--url", server.url, "--session", client.session_id, "--apply")
        assert invoke_repair(directory, *options).exit_code == 0
        assert (directory / "lines.sql").read_text() == CORRECT_LINES
        assert "stale" in invoke_repair(directory, *options).stderr


@pytest.mark.anyio
async def test_the_episode_is_served_over_mcp(tmp_path):
    directory = write_pipeline(tmp_path, RAISING_LINES)
    arguments = [
        "-m",
        "pipeline_doctor.cli.main",
        "repair",
        str(directory),
        "--mcp",
        "--output",
        str(tmp_path / "fix.patch"),
    ]
    with (tmp_path / "errors").open("w") as errors:
        command = StdioServerParameters(command=sys.executable, args=arguments)
        async with stdio_client(command, errors) as streams, ClientSession(*streams) as client:
            await client.initialize()
            await client.call_tool("submit_fix", {"stage_id": "lines", "fixed_code": CORRECT_LINES})
            assert "+  qty * price" in (tmp_path / "fix.patch").read_text()
            assert (await client.call_tool("finish")).structuredContent["grade"]["solved"]
            assert json.loads((tmp_path / "fix.patch.json").read_text())["status"] == "verified"


@pytest.fixture
def anyio_backend():
    return "asyncio"


def test_exported_tasks_verify_the_reference_and_no_shortcut(chat, tmp_path):
    cases = [(".csv", "hard_coded"), (".parquet", "pass_through")]
    for (suffix, shortcut), (task, observation) in zip(cases, generate_faulty_tasks(), strict=False):
        export_broken_pipeline(task, tmp_path / task.id, suffix)
        assert is_script_verified(chat, tmp_path / task.id, task, observation, "reference")
        assert not is_script_verified(chat, tmp_path / task.id, task, observation, shortcut)
