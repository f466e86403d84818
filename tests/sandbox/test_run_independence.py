"""No run affects a later one, so neither results nor rewards depend on worker reuse."""

import psutil
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pipeline_doctor import Environment
from pipeline_doctor.sandbox.process import ResourceLimits
from pipeline_doctor.sandbox.runner import SandboxRunner
from tests.sandbox.builders import SOURCES, create_node

REGISTER_ACCESSOR = "pd.api.extensions.register_series_accessor('money')(lambda s: s.str.replace(',', ''))\n"
RETAIN_MEMORY = "scratch = np.empty(80_000_000)\ndef unused(): pass\n"
LOCAL_CHANGES = [
    "df['amount'] = 0",
    "df.drop(columns='amount', inplace=True)",
    "df['amount'].array[0] = 99",
    "df.index.name = 'row'",
    "df['tags'][0].append('x')",
    "import decimal; decimal.getcontext().prec = 2",
    "np.set_printoptions(precision=1); np.seterr(all='raise'); np.random.seed(1)",
    "import warnings; warnings.simplefilter('error')",
    "from datetime import UTC, datetime; import re; pd.api.types.is_float(datetime.min); UTC, re.I, pd.NA, np.nan",
    RETAIN_MEMORY,
]
SHARED_CHANGES = [
    "values = df['id'].to_numpy(); values.flags.writeable = True; values[0] = 99",
    REGISTER_ACCESSOR,
    REGISTER_ACCESSOR + "1 / 0",
    "from pandas.api.extensions import register_series_accessor as add; add('money')(str)",
    "alias = pd; alias.set_option('display.precision', 1)",
    "df.eval('@pd.set_option(\"display.precision\", 1)')",
    "pd.options.display.max_rows = 2",
    "vars(pd)['concat'] = None",
    "pd.concat.marker = 1",
    "function = pd.concat; function.marker = 1",
    "df._metadata.append('marker')",
    "import calendar; calendar.setfirstweekday(3)",
    "import calendar; calendar.mdays[1] = 1",
    "from calendar import mdays; mdays.clear()",
    "import csv; csv.register_dialect('pipes', delimiter='|')",
    "import decimal; decimal.DefaultContext.prec = 2",
    "import decimal; decimal.DefaultContext.traps.update({decimal.Inexact: True})",
    "import logging; logging.basicConfig(level=logging.INFO)",
    "import numbers; numbers.Number.register(str)",
    "np.random.set_bit_generator(np.random.PCG64())",
]
PROBE = """
import calendar, csv, decimal, logging, numbers
logging.info('quiet')
print(orders, orders._metadata, hasattr(pd.Series, 'money'), callable(pd.concat), hasattr(pd.concat, 'marker'))
print(decimal.Decimal(1) / 3, decimal.Context(), np.array([1, 1]) / [3, 0], np.random.rand())
print(calendar.firstweekday(), calendar.mdays, csv.list_dialects(), isinstance('', numbers.Number))
np.empty(80_000_000)
"""
TABLES = {"orders": create_node("result = df.assign(tags=[['a'] for _ in df.index])")}


@pytest.fixture(scope="module")
def expected_probe():
    with SandboxRunner() as runner:
        reply = runner.run_query("pandas", PROBE, TABLES)
    assert reply.error == ""
    return reply


@pytest.mark.parametrize("code", LOCAL_CHANGES + SHARED_CHANGES)
def test_code_changes_nothing_for_later_code(runner, expected_probe, code):
    error = runner.run_query("pandas", code, TABLES).error
    assert "ZeroDivisionError" in error if "1 / 0" in code else error == ""
    assert (runner.pid is not None) == (code in LOCAL_CHANGES)
    assert runner.run_query("pandas", PROBE, TABLES) == expected_probe


def test_a_stage_changes_nothing_for_its_downstream_stage(runner):
    upstream = {"orders": create_node(REGISTER_ACCESSOR + "result = df.assign(region=df['region'].money)")}
    for column in ("region", "at"):
        assert "AttributeError" in runner.get_result(create_node(f"df['{column}'].money", inputs=upstream)).error
        runner.release_worker()


def test_a_chain_of_stateful_stages_is_rebuilt_after_a_release(runner):
    node = SOURCES["orders"]
    for prefix in (REGISTER_ACCESSOR, "", REGISTER_ACCESSOR):
        node = create_node(prefix + "result = df[1:]", inputs={"orders": node})
    assert runner.get_result(node).row_count == 3
    runner.release_worker()
    assert runner.fetch_table(node)["id"].to_pylist() == [4, 5, 6]


@pytest.mark.parametrize(
    "expression",
    [
        "df.iloc[::-2]",
        "df.head(0).astype(object)",
        "df[['id', 'id']].rename_axis(index='id', columns='field')",
        "df.convert_dtypes()",
        "df.groupby(['region', 'id'], dropna=False).agg({'amount': ['sum', 'max']})",
        "df.groupby(pd.to_datetime(df['at']).dt.date)[['id']].sum()",
        "df.pivot_table(index='region', columns='id', values='amount')",
        "df.assign(band=pd.cut(df['id'], [0, 3, 9]), region=df['region'].astype('category'))",
        "df.assign(at=pd.to_datetime(df['at']).dt.tz_localize('Asia/Tokyo'), month=pd.Period('2024-01'))",
        "df.assign(x=[7, '7', None, np.nan, pd.NA, pd.NaT], y=[[1], (2,), {3: 4}, {5}, np.int8(6), Decimal('7.0')])",
        "df.assign(x=[date(2024, 1, 2), datetime(2024, 1, 2), pd.Timestamp(0, tz='Asia/Tokyo')] * 2)",
        "df.assign(x=[time(1), timedelta(1, 2), pd.Timedelta(3), pd.Period('2024-01'), np.arange(2), 'a'])",
        "df.pipe(lambda d: d.attrs.update(unit=('kg',)) or d)",
    ],
)
def test_the_output_of_a_stateful_stage_is_unchanged_in_the_next_worker(runner, expression):
    code = f"from datetime import date, datetime, time, timedelta\nfrom decimal import Decimal\nresult = {expression}"
    probe = "print(repr(t.index), repr(t.columns), t.dtypes.tolist(), t.attrs, t.to_numpy().tolist())"
    expected = runner.run_query("pandas", probe, {"t": create_node(code)})
    stateful_node = create_node(REGISTER_ACCESSOR + code)
    assert runner.get_result(stateful_node).error == expected.error == ""
    assert runner.run_query("pandas", probe, {"t": stateful_node}) == expected


def test_an_output_that_cannot_be_copied_exactly_is_an_error(runner):
    error = runner.get_result(create_node("import logging\nresult = df.assign(x=[object()] * 6)")).error
    assert "uses `logging`" in error
    assert "a value of type object" in error


def test_memory_held_by_an_earlier_output_does_not_reduce_the_limit_of_the_next_run():
    with SandboxRunner(ResourceLimits(memory_bytes=300 << 20)) as runner:
        holder = create_node("scratch = np.empty(200 << 20, 'uint8')\nresult = df.assign(x=[lambda: 0] * 6)")
        assert runner.get_result(holder).error == ""
        pid = runner.pid
        assert runner.run_query("pandas", "np.empty(200 << 20, 'uint8')", SOURCES).error == ""
        assert runner.pid == pid
        assert "memory limit" in runner.run_query("pandas", "np.empty(400 << 20, 'uint8')", SOURCES).error


def test_an_idle_worker_holds_bounded_memory(runner):
    runner.run_query("pandas", "", SOURCES)
    worker = psutil.Process(runner.pid)
    initial_size = worker.memory_info().vms
    assert runner.get_result(create_node(RETAIN_MEMORY + "result = df")).error == ""
    assert worker.memory_info().vms - initial_size < 50 << 20
    assert runner.get_result(create_node(RETAIN_MEMORY + "result = df.assign(x=[unused] * 6)")).error == ""
    assert runner.pid is None


CORRECT_FIX = "result = df.assign(revenue=pd.to_numeric(df['revenue'].str.replace(',', '')))"
ACCESSOR_FIX = "result = df.assign(revenue=pd.to_numeric(df['revenue'].money))"
OPTION_FIX = f"assert pd.get_option('display.precision') == 1\n{CORRECT_FIX}"
ALIAS_FIX = f"pd.concat.marker\n{CORRECT_FIX}"
STEP_CODE = st.builds(
    "{}\n{}".format,
    st.sampled_from(["", RETAIN_MEMORY, *SHARED_CHANGES]),
    st.sampled_from(["result = df", ACCESSOR_FIX, OPTION_FIX, ALIAS_FIX, CORRECT_FIX]),
)


def play_episode(steps):
    """Return each step's reward and observation. A step is `(action_type, code, release_before)`."""
    outcomes = []
    with Environment() as env:
        env.reset("dtype_cast_failure")
        for action_type, code, release_before in steps:
            if release_before:
                env.release_workers()
            is_fix = action_type == "submit_fix"
            fields = {"stage_id": "cast_revenue", "fixed_code": code} if is_fix else {"engine": "pandas", "code": code}
            observation, reward, _, _ = env.step({"action_type": action_type, **fields})
            outcomes.append((reward, observation))
    return outcomes


@settings(derandomize=True, max_examples=12, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from(["submit_fix", "query"]), STEP_CODE, st.booleans()), min_size=2, max_size=4))
@example([("submit_fix", REGISTER_ACCESSOR + "result = df", False), ("submit_fix", ACCESSOR_FIX, True)])
@example([("submit_fix", RETAIN_MEMORY + "result = df", False), ("submit_fix", RETAIN_MEMORY + CORRECT_FIX, True)])
def test_rewards_are_equal_whether_or_not_workers_are_released_between_steps(steps):
    assert play_episode(steps) == play_episode([(action_type, code, False) for action_type, code, _ in steps])


@pytest.mark.parametrize("code", [RETAIN_MEMORY + CORRECT_FIX, REGISTER_ACCESSOR + ACCESSOR_FIX])
def test_a_correct_fix_with_side_effects_solves_the_task(code):
    [(reward, _)] = play_episode([("submit_fix", code, False)])
    assert reward == 1.0


@pytest.mark.parametrize("allocation_count", [0, 100_000])
def test_a_cycle_is_freed_even_if_a_collection_during_the_run_promoted_it(runner, allocation_count):
    runner.run_query("pandas", "", SOURCES)
    worker = psutil.Process(runner.pid)
    initial_size = worker.memory_info().vms
    code = f"{RETAIN_MEMORY}lists = [[] for _ in range({allocation_count})]"
    assert runner.run_query("pandas", code, SOURCES).error == ""
    assert worker.memory_info().vms - initial_size < 50 << 20


def test_evicting_a_table_frees_the_cycle_that_it_refers_to(runner):
    runner.run_query("pandas", "", SOURCES)
    worker = psutil.Process(runner.pid)
    initial_size = worker.memory_info().vms
    holder = create_node("scratch = np.empty(100 << 20, 'uint8')\ndef build(x): return x.assign(f=[lambda: 0] * 6)")
    assert runner.get_result(holder).error == ""
    runner.retain_nodes([])
    runner.run_query("pandas", "", SOURCES)
    assert worker.memory_info().vms - initial_size < 50 << 20
