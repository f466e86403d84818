"""A stage's `as_of` freezes the clock in every engine and spelling, and the reply says whether the code read it."""

from datetime import UTC, datetime, timedelta, timezone

import pytest

from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.sandbox.graph import create_stage_node
from pipeline_doctor.sandbox.runner import SandboxRunner
from tests.sandbox.builders import SOURCES

AS_OF = datetime(1972, 2, 3, 4, 5, 6)
DAY = "1972-02-03"
SECOND = "1972-02-03 04:05:06"
CLOCK_READS = {
    "pandas": {
        "pd.Timestamp.now()": SECOND,
        "pd.Timestamp.today()": SECOND,
        "pd.Timestamp.now('Asia/Tokyo')": "1972-02-03 13:05:06+09:00",
        "pd.Timestamp('now')": SECOND,
        "pd.to_datetime('to' + 'day')": SECOND,
        "pd.to_datetime(pd.Series(['now']))[0]": SECOND,
        "pd.to_datetime(['2020-01-01', 'today'], format='%Y-%m-%d')[1]": SECOND,
        "pd.Period.now('D')": DAY,
        "pd.date_range(end='today', periods=1)[0]": SECOND,
        "datetime.datetime.now()": SECOND,
        "datetime.datetime.utcnow()": SECOND,
        "datetime.datetime.today()": SECOND,
        "datetime.date.today()": DAY,
        "time.time()": "65937906.0",
        "time.time_ns()": "65937906000000000",
        "time.strftime('%F %T')": SECOND,
        "time.localtime().tm_year": "1972",
        "np.datetime64('now')": "1972-02-03T04:05:06",
        "np.array(['today'], dtype='datetime64[D]')[0]": DAY,
        "np.busday_count('1972-02-01', 'today')": "2",
    },
    "sql": {
        "datetime('n' || 'ow')": SECOND,
        "date()": DAY,
        "strftime('%Y')": "1972",
        "unixepoch()": "65937906",
        "CURRENT_DATE": DAY,
        "CURRENT_TIME": "04:05:06",
        "CURRENT_TIMESTAMP": SECOND,
    },
    "duckdb": {
        "now()": f"{SECOND}+00",
        "transaction_timestamp()": f"{SECOND}+00",
        "current_timestamp": f"{SECOND}+00",
        "localtimestamp": SECOND,
        "current_date": DAY,
        "today()": DAY,
        "current_time": "04:05:06+00",
        "localtime": "04:05:06",
        "ago(INTERVAL 1 DAY)": "1972-02-02 04:05:06+00",
        "age(TIMESTAMP '1970-02-03')": "2 years",
    },
}


@pytest.fixture(scope="module")
def runner():
    with SandboxRunner() as runner:
        yield runner


def create_node(engine, expression, as_of=AS_OF):
    python_code = f"import datetime, time\nresult = pd.DataFrame({{'x': [str({expression})]}})"
    code = python_code if engine == "pandas" else f"SELECT CAST({expression} AS TEXT) AS x"
    return create_stage_node(Stage("stage", engine, tuple(SOURCES), code, as_of=as_of), SOURCES)


def evaluate_node(runner, node):
    result = runner.get_result(node)
    assert result.error == ""
    return runner.fetch_table(node)["x"][0].as_py(), result.reads_clock


@pytest.mark.parametrize("engine", CLOCK_READS)
def test_every_spelling_reads_the_frozen_clock(runner, engine):
    actual = {expression: evaluate_node(runner, create_node(engine, expression)) for expression in CLOCK_READS[engine]}
    assert actual == {expression: (text, True) for expression, text in CLOCK_READS[engine].items()}


@pytest.mark.parametrize(
    ("engine", "expression"),
    [
        ("pandas", "pd.to_datetime(df['at']).dt.tz_localize('UTC').dt.to_period('M').max(), 'now'"),
        ("pandas", "pd.to_datetime(pd.Series(['3 March 2024', 'Jan 5, 2024']), format='mixed')"),
        ("pandas", "pd.Timestamp('2024-03-01') + pd.DateOffset(months=1), np.datetime64('2024-03-01')"),
        ("sql", "date('2024-03-01') || 'now' /* CURRENT_DATE */"),
        ("duckdb", "age(DATE '2024-03-01', DATE '2020-03-01') || 'now()' /* current_date */"),
    ],
)
def test_other_date_handling_is_not_a_clock_read(runner, engine, expression):
    expression = f"({expression})"
    expected = evaluate_node(runner, create_node(engine, expression, as_of=None))
    assert evaluate_node(runner, create_node(engine, expression)) == expected


@pytest.mark.parametrize(
    ("engine", "expression"),
    [
        ("pandas", "datetime.date.today()"),
        ("pandas", "np.datetime64('today')"),
        ("sql", "date()"),
        ("duckdb", "today()"),
    ],
)
def test_each_run_has_its_own_clock(runner, engine, expression):
    future = datetime(2200, 1, 2, 1, tzinfo=timezone(timedelta(hours=2)))
    first_day = str(datetime.now(UTC).date())
    days = [evaluate_node(runner, create_node(engine, expression, as_of))[0] for as_of in (AS_OF, future, None)]
    assert days[:2] == [DAY, "2200-01-01"]
    assert first_day <= days[2] <= str(datetime.now(UTC).date())


def test_a_query_uses_the_clock_of_its_tables(runner):
    assert DAY in runner.run_query("sql", "SELECT date()", {"stage": create_node("sql", "1")}).text
