from datetime import UTC, datetime
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_doctor import Environment
from pipeline_doctor.env.actions import ACTIONS
from pipeline_doctor.env.actions.operation import TableOperation
from pipeline_doctor.env.rendering import render
from pipeline_doctor.sandbox.process import WorkerProcess
from tests.env.scenario_steps import apply_action, get_table_values, send_action

DAY = datetime(2024, 2, 3)
LARGE_INTEGER = 2**53 + 1


def reset_with_tables(env, **tables):
    env.reset("clean_drift", feedback="final")
    for name, columns in tables.items():
        apply_action(env, "add_stage", table=name, code=f"result = pd.DataFrame({columns!r})")


def build_cast(target, **fields):
    return {"action_type": "cast_type", "target_type": target, **fields}


def build_fill(strategy, **fields):
    return {"action_type": "fill_nulls", "strategy": strategy, **fields}


def build_filter(operator, value=None):
    return {"action_type": "filter_rows", "operator": operator, "value": value}


def build_normalize(method, **fields):
    return {"action_type": "normalize_values", "method": method, **fields}


def build_outlier_filter(method, **fields):
    return {"action_type": "filter_outliers", "method": method, **fields}


@pytest.mark.parametrize(
    ("before", "action", "after"),
    [
        ([" 7", "", None, "8.0"], build_cast("int64"), [7, None, None, 8]),
        ([str(LARGE_INTEGER), None], build_cast("int"), [LARGE_INTEGER, None]),
        ([1.0, 2.5, None, 1e30], build_cast("int64", errors="coerce"), [1, None, None, None]),
        ([1.0, 2.0**63], build_cast("int64", errors="coerce"), [1, None]),
        ([str(LARGE_INTEGER), "2.5"], build_cast("int64", errors="coerce"), [None, None]),
        ([True, False], build_cast("int64"), [1, 0]),
        (["2024-02-03", "now", "today"], build_cast("datetime", errors="coerce"), [DAY, None, None]),
        ([1, "x ", None], build_normalize("trim"), ["1", "x", None]),
        ([1, "x", None], build_filter("eq", "1"), [1]),
        (["1", "2.0", None], build_filter("isin", [2]), ["2.0"]),
        (["$1,200.50", None], build_cast("float64", strip_chars="$,"), [1200.5, None]),
        ([1, 2], build_cast("str"), ["1", "2"]),
        (["Yes", "false", None], build_cast("bool"), [True, False, None]),
        (["2024-02-03", "02/03/2024", "03-02-2024", "Feb 03 2024", None], build_cast("datetime"), [*[DAY] * 4, None]),
        (["2024-02-03T01:00:00+01:00"], build_cast("datetime"), [DAY]),
        (["03/02/2024"], build_cast("datetime", date_formats=["%d/%m/%Y"], output_format="%F"), ["2024-02-03"]),
        ([1, None, 2, 6], build_fill("mean"), [1, 3, 2, 6]),
        (["1", None, "2", "6"], build_fill("median"), [1, 2, 2, 6]),
        (["b", None, "a"], build_fill("mode"), ["b", "a", "a"]),
        ([None, "a", None], build_fill("forward"), [None, "a", "a"]),
        (["a", None], build_fill("constant", value=0), ["a", "0"]),
        ([1, None], build_fill("constant", value="2.5"), [1, 2.5]),
        ([1, 2, 3, None], build_filter("eq", 2), [2]),
        ([1, 2, 3, None], build_filter("ne", "2"), [1, 3, None]),
        (["10", "9", None], build_filter("gt", 9), ["10"]),
        ([1, 2, 3, None], build_filter("lt", 2), [1]),
        ([1, 2, 3, None], build_filter("gte", 2), [2, 3]),
        ([1, 2, 3, None], build_filter("lte", 2), [1, 2]),
        ([1, None], build_filter("notnull"), [1]),
        ([1, None], build_filter("isnull"), [None]),
        (["a", "b", "c", None], build_filter("isin", ["a", "c"]), ["a", "c"]),
        ([" a ", "a", "b", None], build_filter("strip_eq", "a"), [" a ", "a"]),
        (["aB", None], build_normalize("lower"), ["ab", None]),
        (["aB", None], build_normalize("upper"), ["AB", None]),
        (["aB c"], build_normalize("title"), ["Ab C"]),
        (["\ta "], build_normalize("trim"), ["a"]),
        (["a", "b", "c", "d"], build_normalize("map", mapping={"a": "b", "b": "a", "c": None}), ["b", "a", None, "d"]),
        (["a1", None], build_normalize("pattern", pattern=r"(\w)(\d)", replacement=r"\2\1"), ["1a", None]),
        ([0, 1, 5, 6, None], build_outlier_filter("bounds", lower=1, upper=5), [1, 5, None]),
        ([0, 9, None], build_outlier_filter("bounds", upper=5, treatment="clip"), [0, 5, None]),
        ([1, 2, 3, 4, 99], build_outlier_filter("iqr"), [1, 2, 3, 4]),
        ([1, 2, 1], {"action_type": "drop_duplicates", "keep": "last"}, [2, 1]),
    ],
)
def test_single_column_operation(env, before, action, after):
    reset_with_tables(env, t={"x": before})
    apply_action(env, table="t", **action, **({} if "keep" in action else {"column": "x"}))
    assert get_table_values(env, "t") == {"x": after}


@pytest.mark.parametrize(
    ("column", "action", "after"),
    [
        ("pd.Categorical(['a', None])", build_fill("constant", value="b"), ["a", "b"]),
        ("pd.Categorical(['a', 'b'])", build_normalize("map", mapping={"b": "c"}), ["a", "c"]),
        ("pd.array([True, False, None])", build_fill("mean"), [1, 0, 0.5]),
        ("pd.array([True, None])", build_fill("constant", value=False), [True, False]),
        ("pd.to_datetime(['2024-02-03', None]).date", build_filter("eq", "2024-02-03"), [DAY.date()]),
        ("pd.to_datetime(['2024-02-03', None])", build_filter("eq", "2024-02-03T01:00+01:00"), [DAY]),
        (
            "pd.to_datetime(['2024-02-03T09:00+09:00'])",
            build_filter("eq", "2024-02-03 09:00"),
            [DAY.replace(tzinfo=UTC)],
        ),
    ],
)
def test_operation_on_extension_and_temporal_dtypes(env, column, action, after):
    reset_with_tables(env)
    apply_action(env, "add_stage", table="t", code=f"result = pd.DataFrame({{'x': {column}}})")
    apply_action(env, table="t", column="x", **action)
    assert get_table_values(env, "t") == {"x": after}


def test_operations_read_index_levels_and_non_string_labels(env):
    reset_with_tables(env)
    apply_action(
        env, "add_stage", table="t", code="result = pd.DataFrame({'k': ['a', 'a'], 7: [1, 2]}).groupby('k').sum()"
    )
    apply_action(env, "join_tables", left="t", right="t", on="k", output="joined")
    apply_action(env, "rename_column", table="t", old_name="k", new_name="key")
    assert get_table_values(env, "t") == {"key": ["a"], "7": [3]}
    assert get_table_values(env, "joined") == {"k": ["a"], "7": [3], "7_right": [3]}


@pytest.mark.parametrize("first", ["x = 1", "from __future__ import annotations"])
def test_add_stage_error_has_the_submitted_line_number(env, first):
    env.reset("incident_hard")
    observation = send_action(env, "add_stage", table="t", code=f"{first}\nresult = orders['nope']")
    assert "Line 2: KeyError" in observation.last_action_result


def test_fill_keeps_integers_unless_the_value_is_fractional(env):
    reset_with_tables(env, t={"x": [1, 2, None], "y": [1, 3, None]})
    for column in "xy":
        apply_action(env, "cast_type", table="t", column=column, target_type="int64")
        observation = apply_action(env, "fill_nulls", table="t", column=column, strategy="mean")
    assert observation.tables["t"].columns == {"x": "float64", "y": "Int64"}
    assert get_table_values(env, "t") == {"x": [1, 2, 1.5], "y": [1, 3, 2]}


def test_derived_columns(env):
    reset_with_tables(env, t={"x": [6, -9], "y": [2, 0], "on": ["2024-02-03", None]})
    apply_action(env, "filter_outliers", table="t", column="x", method="bounds", lower=0, treatment="flag")
    derived = {
        "divide": ({"source_column": "x", "other_column": "y"}, [3, None]),
        "subtract": ({"source_column": "x", "value": -1}, [7, -8]),
        "abs": ({"source_column": "x"}, [6, 9]),
        "length": ({"source_column": "on"}, [10, None]),
        "month": ({"source_column": "on"}, [2, None]),
        "weekday": ({"source_column": "on"}, [5, None]),
    }
    for transform, (fields, expected) in derived.items():
        apply_action(env, "add_derived_column", table="t", column=transform, transform=transform, **fields)
        assert get_table_values(env, "t")[transform] == expected
    assert get_table_values(env, "t")["x_outlier"] == [False, True]


@pytest.mark.parametrize(
    ("how", "pairs"),
    [
        ("inner", ["a A"]),
        ("left", ["a A", "b None", "c None"]),
        ("right", ["None B", "None C", "a A"]),
        ("outer", ["None B", "None C", "a A", "b None", "c None"]),
    ],
)
def test_joins_never_match_null_keys(env, how, pairs):
    reset_with_tables(env, p={"k": [1, 2, None], "v": list("abc")}, q={"id": [1, 3, None], "v": list("ABC")})
    apply_action(env, "join_tables", left="p", right="q", on={"left": "k", "right": "id"}, how=how, output="t")
    joined = get_table_values(env, "t")
    assert list(joined) == ["k", "v", "v_right"]
    assert sorted(map("{} {}".format, joined["v"], joined["v_right"], strict=True)) == pairs


SPECIAL_TEXT = st.text(st.sampled_from("'\"\\{}[]()#%\n\r\t ;=é☃xdf"), min_size=1, max_size=12)


@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(name=SPECIAL_TEXT, value=SPECIAL_TEXT)
def test_names_and_values_are_never_executed_as_code(name, value):
    with Environment() as env:
        reset_with_tables(env, t={"old": ["kept", None, "other"]})
        apply_action(env, "rename_column", table="t", old_name="old", new_name=name)
        apply_action(env, "fill_nulls", table="t", column=name, value=value)
        apply_action(env, "normalize_values", table="t", column=name, method="map", mapping={"kept": value})
        apply_action(env, "filter_rows", table="t", column=name, operator="eq", value=value)
        apply_action(env, "drop_duplicates", table="t", subset=[name])
        apply_action(env, "join_tables", left="t", right="t", on=name, output="t")
        assert get_table_values(env, "t") == {name: [value]}
        apply_action(env, "cast_type", table="t", column=name, target_type="str", strip_chars=value)
        assert get_table_values(env, "t") == {name: [""]}


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (build_cast("int64", table="orders", column="order_total"), "values do not convert"),
        (build_cast("int64", column="order_total"), "The tables are: orders, customers"),
        (build_cast("int64", table="orders", column="total"), "Its columns are: order_id"),
        (build_fill("mean", table="customers", column="region"), "Unable to parse"),
        (build_fill("constant", table="orders", column="order_id", value="none"), "does not fit"),
        (build_fill("constant", table="orders", column="order_id"), "Give either `value`"),
        (build_normalize("pattern", table="customers", column="region", pattern="("), "Nothing changed"),
        (build_normalize("trim", table="orders", column="order_id"), "not text"),
        (build_outlier_filter("bounds", table="orders", column="order_id", lower=2, upper=1), "above"),
        ({**build_filter("isin", 1), "table": "orders", "column": "order_id"}, "takes a list"),
        ({"action_type": "rename_column", "table": "orders", "old_name": "cust_id", "new_name": "order_id"}, "already"),
        ({"action_type": "add_stage", "table": "raw_orders", "code": "result = df"}, "stage or source"),
        ({"action_type": "add_stage", "table": "pd", "code": "result = df"}, "another meaning"),
        (
            {"action_type": "join_tables", "left": "orders", "right": "customers", "output": "t"}
            | {"on": {"left": "cust_id", "right": "customer_id"}},
            "Cast one of them",
        ),
        ({"action_type": "execute_sql", "sql": "SELECT 1"}, "action_type must be one of"),
    ],
)
def test_invalid_operation_changes_nothing_and_returns_an_error(env, action, message):
    before = env.reset("incident_hard")
    after = send_action(env, **action)
    assert after.last_action_error
    assert message in after.last_action_result
    assert (after.pipeline_stages, after.tables, after.fix_history) == (before.pipeline_stages, before.tables, [])


def test_operation_appends_an_editable_stage(env):
    first = env.reset("quality_easy")
    observation = apply_action(env, "fill_nulls", column="email", value="wrong")
    stage = observation.pipeline_stages[-1]
    assert stage.code.strip() in render(observation, first)
    assert observation.current_score == 0
    assert "wrong" in apply_action(env, "inspect_data", stage_id="contacts", column="email").last_action_result
    apply_action(env, "drop_duplicates")
    assert apply_action(env, "query", engine="sql", code="SELECT count(*) FROM contacts").last_action_result.endswith(
        "\n30"
    )
    assert send_action(env, "submit_fix", stage_id=stage.stage_id, fixed_code="1 / 0").current_score == 0
    assert f"Repair {stage.stage_id}" in send_action(env, "drop_duplicates").last_action_result
    code = stage.code.replace("wrong", "unknown@example.com")
    assert apply_action(env, "submit_fix", stage_id=stage.stage_id, fixed_code=code).current_score == pytest.approx(
        0.9 * 0.7
    )


def test_operation_runs_only_its_own_stage(env, monkeypatch):
    executed_code = []
    send_request = WorkerProcess.send_request

    def record_request(worker, request, *args, **kwargs):
        executed_code.append(getattr(request, "code", None))
        return send_request(worker, request, *args, **kwargs)

    monkeypatch.setattr(WorkerProcess, "send_request", record_request)
    env.reset("quality_hard")
    code = "result = df.copy()"
    apply_action(env, "add_stage", code=code)
    for _ in range(5):
        apply_action(env, "filter_rows", column="room", operator="notnull")
    assert apply_action(env, **env.task.reference_actions[0]).current_score == pytest.approx(0.18)
    # The first stage ran once on the visible batch and once on each of the two hidden batches.
    assert sum(text.endswith(code) for text in executed_code if text) == 3


def test_every_field_has_a_description():
    fields = [(name, field) for action in ACTIONS.values() for name, field in action.model_fields.items()]
    assert [name for name, field in fields if not field.description and name != "action_type"] == []


def test_subclassing_registers_a_new_operation(env, request):
    class Reverse(TableOperation):
        """Reverses the row order."""

        action_type: Literal["reverse"] = "reverse"

        def generate_code(self, table):
            return ["result = df.iloc[::-1]"]

    request.addfinalizer(lambda: ACTIONS.pop("reverse"))
    assert "reverse" not in env.reset("sql_easy").available_actions
    assert "reverse" in env.reset("incident_easy").available_actions
    before = get_table_values(env, "users")["user_id"]
    assert apply_action(env, "reverse").cost_used == 1.0
    assert get_table_values(env, "users")["user_id"] == before[::-1]
