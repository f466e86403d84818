"""Stages as teams write them, loaded from a directory: with helper modules, as functions, or for another tool."""

import pytest

from pipeline_doctor.pipelines.loader import load_pipeline
from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.sandbox.graph import build_graph
from pipeline_doctor.sandbox.runner import SandboxRunner
from tests.sandbox.builders import SOURCES, create_node

MANIFEST = """name: styles
sources: {{orders: orders.csv}}
stages:
  - {{id: top, inputs: [orders], code: top.py}}
  - {{id: out, inputs: [orders, top], code: {path}{options}}}
outputs: [out]
"""
HELPERS = {
    "helpers.py": "import pandas as pd\ncalls = []\ndef tidy(x):\n    calls.append(1)\n    return x.head(len(calls))\n",
    "lib/__init__.py": "from .rows import take_two\n",
    "lib/rows.py": "from . import sizes\ndef take_two(x):\n    return x.head(sizes.Size().rows)\n",
    "lib/sizes.py": "from dataclasses import dataclass\n@dataclass\nclass Size:\n    rows: 'int' = 2\n",
    "stages/local.py": "COUNT = 3\nif __name__ == '__main__':\n    import sys\n",
    "broken.py": "def divide():\n    return 1 / 0\n",
    "system.py": "\nimport os\n",
}


@pytest.fixture(scope="module")
def runner():
    with SandboxRunner() as runner:
        yield runner


@pytest.fixture
def load_node(tmp_path):
    def write_and_load(code, path="stages/out.py", options=""):
        manifest = MANIFEST.format(path=path, options=options)
        files = {**HELPERS, "pipeline.yaml": manifest, "orders.csv": "", "top.py": "result = df.head(4)", path: code}
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        return build_graph(load_pipeline(tmp_path).stages, SOURCES)["out"]

    return write_and_load


@pytest.mark.parametrize(
    ("code", "row_count"),
    [
        ("from helpers import tidy\nresult = tidy(df)", 1),
        ("import helpers as h\nresult = h.tidy(df)", 1),
        ("from helpers import *\nresult = tidy(df)", 1),
        ("import lib.rows\nresult = lib.rows.take_two(df)", 2),
        ("from lib import take_two\nresult = take_two(df)", 2),
        ("import local\nresult = df.head(local.COUNT)", 3),
        ("from .local import COUNT\nresult = df.head(COUNT)", 3),
        ("def transform(s: pd.DataFrame) -> pd.DataFrame:\n    return s\nif __name__ == '__main__':\n    1 / 0", 6),
        ("def build(top, orders):\n    result = top\n    return result", 4),
        ("def build(first, second, limit=5):\n    return second.head(limit)", 4),
        ("def cut(x):\n    return x.head(2)\ndef build(df: Unknown):\n    return cut(df)", 2),
        ("df = df.head(2)\ndef build(x):\n    return x", 2),
        ("def build(x):\n    return x\ndef main():\n    build(pd.read_csv('orders.csv'))", 6),
        ("def build(x):\n    return x\nif __name__ == '__main__':\n    result = build(pd.read_csv('orders.csv'))", 6),
        ("def build(x):\n    return x\nif __name__ == '__main__':\n    result = build(df).head(1)", 1),
        ("def unused(x):\n    return 1 / 0\nresult = top", 4),
    ],
)
def test_a_stage_runs_and_keeps_its_worker(runner, load_node, code, row_count):
    result = runner.get_result(load_node(code))
    assert (result.error, result.row_count, result.is_dirty) == ("", row_count, False)


@pytest.mark.parametrize(
    "code",
    [
        "import helpers\nhelpers.pd.set_option('display.max_rows', 3)",
        "from helpers import pd as other\nother.set_option('display.max_rows', 3)",
    ],
)
def test_state_changed_through_a_helper_does_not_outlive_the_run(runner, load_node, code):
    assert runner.get_result(load_node(f"{code}\nresult = df")).error == ""
    assert runner.run_query("pandas", "result = pd.get_option('display.max_rows')", SOURCES).text == "60"


@pytest.mark.parametrize(
    ("code", "path", "message"),
    [
        (
            "import broken\nbroken.divide()",
            "a.py",
            "Line 2: ZeroDivisionError: division by zero (in broken.py, line 2)",
        ),
        ("import system", "a.py", "system.py: Line 2: importing os is not allowed"),
        ("import absent", "a.py", "importing absent is not allowed"),
        ("def one(x): ...\ndef two(x): ...", "a.py", "name one of one, two `transform`"),
        ("def build(a, b, c): ...", "a.py", "the parameter c of build() has no default and matches no input"),
        ("def build(a): ...", "a.py", "build() must return one, not NoneType"),
        ("result = pd.read_csv('orders.csv')", "a.py", "Declare the data under `sources`"),
        ("result = pd.read_parquet('orders.parquet')", "a.py", "Declare the data under `sources`"),
        ("result = pd.read_excel('orders.xlsx')", "a.py", "Declare the data under `sources`"),
        ("df.to_csv('out.csv')", "a.py", "Assign the DataFrame to `result`"),
        ("SELECT * FROM {{ ref('orders') }}", "a.sql", "Jinja is not rendered"),
        ("{% set n = 1 %} SELECT 1", "a.sql", "Jinja is not rendered"),
        ("SELECT id::TEXT FROM orders", "a.sql", "set `engine: duckdb`"),
        ("SELECT date_trunc('month', at) FROM orders", "a.sql", "set `engine: duckdb`"),
        ("SELECT * FROM orders QUALIFY row_number() OVER () = 1", "a.sql", "set `engine: duckdb`"),
    ],
)
def test_an_error_says_what_to_do(runner, load_node, code, path, message):
    assert message in runner.get_result(load_node(code, path)).error


def test_a_query_that_defines_a_function_does_not_call_it(runner):
    reply = runner.run_query("pandas", "def divide(x):\n    return 1 / 0\nprint(1)", SOURCES)
    assert (reply.error, reply.printed) == ("", "1\n")


def test_a_helper_is_not_importable_by_another_stage(runner, load_node):
    assert runner.get_result(load_node("import helpers\nresult = df")).error == ""
    assert "not allowed" in runner.get_result(create_node("import helpers\nresult = df")).error


def test_a_helper_outside_the_directory_is_refused(load_node, tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "linked.py"
    outside.write_text("")
    (tmp_path / "linked.py").symlink_to(outside)
    with pytest.raises(PipelineError, match="outside the pipeline directory"):
        load_node("import linked")


def test_a_cast_to_date_needs_an_explicit_engine(runner, load_node):
    code = 'SELECT cast(trim("at") as Date) AS day FROM orders'
    with pytest.raises(PipelineError, match=r"becomes 2025.*`engine: duckdb`"):
        load_node(code, "a.sql")
    days = [runner.fetch_table(load_node(code, "a.sql", f", engine: {name}"))["day"][0] for name in ("sql", "duckdb")]
    assert list(map(str, days)) == ["2024", "2024-03-28"]
    load_node("SELECT CAST((SELECT at AS date) AS TEXT) AS date, 'CAST(x AS DATE)' FROM orders", "a.sql")
