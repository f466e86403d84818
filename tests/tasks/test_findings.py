import pytest

from pipeline_doctor.env.rendering import render
from pipeline_doctor.pipelines.loader import load_pipeline
from pipeline_doctor.tasks.export import export_task
from tests.env.scenario_steps import apply_action, apply_actions, get_table_values, send_action


@pytest.mark.parametrize("task_id", ["dtype_cast_failure", "incident_hard", "sql_easy"])
def test_diagnostics_work_on_every_kind_of_task_and_change_nothing(env, task_id):
    before = env.reset(task_id)
    health = apply_action(env, "check_pipeline_health").last_action_result
    assert all(name in health for name in before.outputs)
    assert apply_action(env, "validate_table", table=before.outputs[0]).last_action_result in health
    assert send_action(env, "validate_table", table="nowhere").last_action_error
    after = apply_action(env, "audit_log")
    assert [line.partition(":")[0] for line in after.last_action_result.splitlines()] == [
        "1. check_pipeline_health (ok)",
        "2. validate_table (ok)",
        "3. validate_table (failed)",
    ]
    assert (after.pipeline_stages, after.current_score) == (before.pipeline_stages, 0)


def test_validation_counts_nulls_and_duplicates(env):
    env.reset("quality_easy")
    missing_email_count = get_table_values(env, "contacts")["email"].count(None)
    report = apply_action(env, "validate_table").last_action_result
    assert f"35 rows; 5 exact duplicate rows; nulls: email {missing_email_count}" in report
    assert f"issue: {missing_email_count} rows have no email" in report


def test_issue_registry_and_quality_metrics_update_after_each_step(env):
    first = env.reset("quality_easy")
    missing_indexes = [row for row, email in enumerate(get_table_values(env, "contacts")["email"]) if email is None]
    issue = first.issue_registry[0]
    assert (issue.issue_type, issue.column, issue.rows, issue.row_count) == (
        "missing",
        "email",
        missing_indexes[:10],
        len(missing_indexes),
    )
    assert first.quality.uniqueness == pytest.approx(30 / 35)
    second = apply_action(env, **env.task.reference_actions[0])
    assert [issue.resolved for issue in second.issue_registry] == [True, False, False]
    assert second.quality.completeness > first.quality.completeness
    text = render(second, first)
    assert "contacts.email.missing: resolved" in text
    assert "phone.missing" not in text
    assert "Expected schema" not in text
    without_column = apply_action(env, "add_stage", code="result = df.drop(columns='phone')")
    assert not without_column.issue_registry[1].resolved


def test_an_incident_shows_its_schemas_and_warns_of_over_cleaning(env):
    first = env.reset("incident_easy")
    assert (first.severity, first.schema_actual["users"]["age"], first.schema_expected["users"]["age"]) == (
        "P3",
        "str",
        "int64",
    )
    assert all(alert in render(first) for alert in first.alerts)
    after = apply_action(env, "filter_rows", column="salary", operator="notnull")
    assert "users: over-cleaning: 20 rows that should have been kept are missing" in after.detected_issues


@pytest.mark.parametrize(
    "code",
    [
        "pd.DataFrame()",
        "df[[]]",
        "df.head(0)",
        "df.astype(str)",
        "df.map(lambda value: [value])",
        "df.assign(**dict.fromkeys(df, None))",
        "df.assign(**dict.fromkeys(df, np.inf))",
        "df.assign(**dict.fromkeys(df, True))",
        "df.assign(**dict.fromkeys(df, np.uint64(2**64 - 1)))",
        "df.assign(**dict.fromkeys(df, pd.Timestamp('2024-01-01 00:00:00.000000001', tz='UTC')))",
        "df.assign(**dict.fromkeys(df, pd.Timedelta(1)))",
        "df.assign(**dict.fromkeys(df.columns[1:], pd.Timestamp(0).date()))",
    ],
)
def test_any_table_can_be_examined_and_graded(env, code):
    for task_id in ("clean_drift", "quality_medium"):
        env.reset(task_id)
        observation, _ = apply_actions(env, [{"action_type": "add_stage", "code": f"result = {code}"}])[0]
        assert observation.current_score == 0
        assert observation.detected_issues
        assert "issue:" in apply_action(env, "check_pipeline_health").last_action_result


def test_episode_replays_identically_after_workers_are_released(env):
    env.reset("clean_drift", 3)
    first = apply_actions(env, env.task.build_solution())
    env.reset("clean_drift", 3)
    for action, step in zip(env.task.build_solution(), first, strict=True):
        env.release_workers()
        assert env.step(action)[:2] == step


def test_export_writes_tables_and_refuses_a_database(env, tmp_path):
    env.reset("incident_hard")
    export_task(env.task, tmp_path / "tables")
    assert list(load_pipeline(tmp_path / "tables").outputs) == ["load_orders", "load_customers"]
    env.reset("sql_easy")
    with pytest.raises(ValueError, match="works on a database"):
        export_task(env.task, tmp_path / "database")
    assert not (tmp_path / "database").exists()
