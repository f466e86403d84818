import csv
import io
import os
import pty
import subprocess
import sys

import pandas as pd
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from pipeline_doctor import Environment
from pipeline_doctor.baseline.scripted_agents import run_scripted_agent
from pipeline_doctor.cli.main import app
from pipeline_doctor.cli.table_format import format_csv_lines
from tests.tasks.custom.pipeline_directories import CLEAN_CODE, TOTALS_CODE, generate_orders, write_pipeline

UNSAFE_TEXTS = ["=1+1", "@SUM(A1)", " -2+3", "-5", "\x1b[2Jgone", 'a,"b"\nc', "007"]


def invoke_cli(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_init_creates_a_pipeline_that_runs_and_has_tasks(tmp_path):
    directory = tmp_path / "new" / "daily sales"
    assert invoke_cli("init", directory).exit_code == 0
    assert invoke_cli("run", directory).stdout.startswith("revenue: 12 rows\nmonth")
    with Environment([directory]) as env:
        assert all(
            run_scripted_agent(env, "reference", f"daily_sales-{tier}-0").solved for tier in ("easy", "medium", "hard")
        )
    (directory / "pipeline.yaml").write_text("mine")
    assert "is not empty" in invoke_cli("init", directory).stderr
    assert (directory / "pipeline.yaml").read_text() == "mine"


def test_csv_output_covers_all_of_the_data(tmp_path):
    result = invoke_cli("run", write_pipeline(tmp_path), "--csv")
    included_rows = generate_orders().query("status.str.lower() != 'void' and amount >= 20")
    expected = included_rows.groupby("region", as_index=False).agg(orders=("amount", "size"), total=("amount", "sum"))
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(result.stdout)), expected)


def test_multiple_tables_get_headings_unless_one_is_selected(tmp_path):
    directory = write_pipeline(tmp_path, outputs=["clean", "totals"])
    clean, totals = (invoke_cli("run", directory, "--csv", "--table", name).stdout for name in ("clean", "totals"))
    assert invoke_cli("run", directory, "--csv").stdout == f"# clean\n{clean}\n# totals\n{totals}"
    assert "more; --csv prints them all" in invoke_cli("run", directory).stdout
    assert "choose from clean, totals" in invoke_cli("run", directory, "--table", "orders").stderr


def test_formulas_and_control_characters_are_escaped(tmp_path):
    columns = f"{{'=name': {UNSAFE_TEXTS!r}, 'n': pd.array([2**60 + 1, *[None] * 6])}}"
    code = f"print('\\x1b[1m')\nresult = pd.DataFrame({columns})"
    directory = write_pipeline(tmp_path, {"odd.py": code})
    safe, raw = invoke_cli("run", directory, "--csv"), invoke_cli("run", directory, "--csv", "--raw")
    cells = [[row[0] for row in csv.reader(io.StringIO(result.stdout))] for result in (safe, raw)]
    assert cells == [["'=name", "'=1+1", "'@SUM(A1)", "' -2+3", *UNSAFE_TEXTS[3:]], ["=name", *UNSAFE_TEXTS]]
    assert "marks 4 formula-like cells" in safe.stderr
    assert f"=1+1,{2**60 + 1}\n" in raw.stdout
    text_result = invoke_cli("run", directory)
    assert r"\x1b[2Jgone" in text_result.stdout
    assert r"\x1b[1m" in text_result.stderr

    controller_fd, terminal_fd = pty.openpty()
    with os.fdopen(controller_fd, "rb", buffering=0) as reader, os.fdopen(terminal_fd, "wb") as writer:
        subprocess.run(
            [sys.executable, "-m", "pipeline_doctor.cli.main", "run", directory, "--csv"], stdout=writer, check=True
        )
        assert rb"\x1b[2Jgone" in reader.read(4096)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(alphabet='a,"\r\n é\x1b', max_size=5), max_size=5))
def test_csv_output_round_trips_any_text(values):
    text = "".join(f"{line}\n" for line in format_csv_lines(pa.table({"x": pa.array(values, pa.large_string())})))
    assert list(csv.reader(io.StringIO(text, newline=""))) == [["x"], *([value] for value in values)]


def test_a_failing_stage_is_reported_with_its_file_and_line(tmp_path):
    stages = {
        "clean.py": CLEAN_CODE,
        "bad.py": "# rule: paid\r\nx = 1\r\nresult = df['gone']\r\n",
        "totals.sql": TOTALS_CODE,
    }
    result = invoke_cli("run", write_pipeline(tmp_path, stages, outputs=["clean", "totals"], rules={"paid": "Text."}))
    assert result.exit_code == 1
    assert "stage bad (bad.py) failed. Line 3: KeyError" in result.stderr
    assert "Skipped stage totals" in result.stderr
    assert result.stdout.startswith("clean: ")


def test_stage_code_runs_in_the_sandbox(tmp_path):
    target = tmp_path / "written.csv"
    result = invoke_cli("run", write_pipeline(tmp_path, {"write.py": f"df.to_csv({str(target)!r})\nresult = df"}))
    assert result.exit_code == 1
    assert not target.exists()


def test_exported_task_runs_and_is_correct_after_repair(tmp_path):
    custom_directory, exported = write_pipeline(tmp_path / "own"), tmp_path / "exported"
    assert invoke_cli("export", "shop-medium-0", exported, "--pipeline", custom_directory).exit_code == 0
    broken = invoke_cli("run", exported, "--csv")
    assert "breaks its contract" in broken.stderr or "failed" in broken.stderr
    with Environment([custom_directory]) as env:
        env.reset("shop-medium-0")
        for fix in env.task.reference_actions:
            next(exported.glob(f"stages/{fix['stage_id']}.*")).write_text(fix["fixed_code"])
        repaired = pd.read_csv(io.StringIO(invoke_cli("run", exported, "--csv").stdout))
        pd.testing.assert_frame_equal(repaired, env.task.expected_tables["totals"].to_pandas())


def test_an_empty_source_is_named(tmp_path):
    directory = write_pipeline(tmp_path, tables={"orders": generate_orders(0)})
    assert "source orders (orders.csv) has no rows" in invoke_cli("run", directory).stderr


def test_invalid_batch_file_error_names_the_batch(tmp_path):
    (tmp_path / "later.csv").write_text("a,b\n1,2,3\n")
    directory = write_pipeline(tmp_path, batches=[{"orders": "later.csv"}])
    assert "batches.0.orders: later.csv: line 2 has 3 fields" in invoke_cli("check", directory).stderr
