import pytest

from tests.env.scenario_steps import apply_action, apply_actions, get_table_values, send_action

VIEW_DEFINITION = "high_value_customers AS SELECT id, name, total_spent FROM customers"


def execute_sql(env, statement):
    return apply_action(env, "execute_sql", sql=statement)


def test_select_output_is_limited_and_appends_no_stage(env):
    env.reset("sql_easy")
    observation = execute_sql(env, "SELECT id, 'a;b' FROM customers; -- done")
    assert observation.last_action_result.startswith("40 rows, 2 columns; the first 10 rows")
    assert len(observation.last_action_result.splitlines()) == 12
    assert "total_spent" in execute_sql(env, "SELECT * FROM pragma_table_info('customers')").last_action_result
    assert len(execute_sql(env, "PRAGMA table_info(customers)").pipeline_stages) == 1


def test_database_persists_across_steps_and_worker_release(env):
    env.reset("sql_medium")
    assert "CREATE TABLE T (x);" in execute_sql(env, "CREATE TABLE T (x)").schema_dump
    assert "2 rows changed" in execute_sql(env, "BEGIN; INSERT INTO t VALUES (1), (2); COMMIT").last_action_result
    env.release_workers()
    execute_sql(env, "CREATE TEMP TABLE s AS SELECT 3; INSERT INTO t SELECT * FROM s; DROP TABLE s")
    execute_sql(env, "BEGIN; DELETE FROM t; ROLLBACK")
    assert apply_action(env, "query", engine="pandas", code="result = t.x.sum()").last_action_result == "6"
    assert list(execute_sql(env, "DROP TABLE products").tables) == ["t"]


def test_indirectly_changed_tables_are_read_again(env):
    env.reset("sql_medium")
    execute_sql(
        env,
        "CREATE TABLE a (id INTEGER PRIMARY KEY); CREATE TABLE b (id REFERENCES a ON DELETE CASCADE);"
        "CREATE TABLE c (id); CREATE VIEW v AS SELECT * FROM b; INSERT INTO a VALUES (1), (2);"
        "INSERT INTO b SELECT * FROM a; CREATE TRIGGER t AFTER DELETE ON b BEGIN INSERT INTO c VALUES (old.id); END",
    )
    execute_sql(env, "DELETE FROM a WHERE id = 1")
    assert [get_table_values(env, name)["id"] for name in "abcv"] == [[2], [2], [1], [2]]
    execute_sql(env, "ALTER TABLE a RENAME TO x; ALTER TABLE c RENAME TO a; ALTER TABLE x RENAME TO c")
    assert [get_table_values(env, name)["id"] for name in "ac"] == [[1], [2]]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("SELEC 1", "syntax"),
        (
            "CREATE TABLE a (id INTEGER PRIMARY KEY); CREATE TABLE b (id REFERENCES a); INSERT INTO b VALUES (1)",
            "FOREIGN",
        ),
        ("BEGIN", "left open"),
        ("CREATE TEMP TABLE t (x)", "TEMP"),
        ("ATTACH '{path}' AS other", "not authorized"),
        ("VACUUM INTO '{path}'", "not authorized"),
        ("SELECT load_extension('{path}')", "not authorized"),
        ("PRAGMA writable_schema = ON", "not authorized"),
        ("CREATE VIRTUAL TABLE t USING fts5(x)", "not authorized"),
        ("CREATE TABLE t AS SELECT zeroblob(40000000)", "full"),
        ("".join(f"CREATE TABLE t{n} (x);" for n in range(30)), "30 tables"),
    ],
)
def test_failed_script_is_rolled_back_and_penalized(env, tmp_path, statement, message):
    before = env.reset("sql_easy")
    script = f"DELETE FROM customers; {statement.format(path=tmp_path / 'outside')}"
    after, reward, *_ = env.step({"action_type": "execute_sql", "sql": script})
    assert (after.last_action_error, reward) == (True, -0.05)
    assert message in after.last_action_result
    assert (after.schema_dump, after.pipeline_stages) == (before.schema_dump, before.pipeline_stages)
    assert execute_sql(env, "SELECT count(*) FROM customers").last_action_result.endswith("\n40")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("script", "max_score"),
    [
        (f"CREATE VIEW {VIEW_DEFINITION}", 0),
        (f"CREATE VIEW {VIEW_DEFINITION} WHERE 0", 0),
        (
            f"DELETE FROM customers WHERE total_spent <= 1000 OR total_spent IS NULL; CREATE VIEW {VIEW_DEFINITION}",
            0.01,
        ),
        (f"CREATE TABLE {VIEW_DEFINITION} WHERE total_spent > 1000", 0.45),
        (f"CREATE VIEW {VIEW_DEFINITION} WHERE total_spent >= 1000", 0.9),
    ],
)
def test_view_must_be_a_view_with_the_expected_rows(env, script, max_score):
    env.reset("sql_easy")
    assert execute_sql(env, script).current_score <= max_score


def test_sql_that_fails_only_on_a_hidden_batch_is_rolled_back_there(env):
    env.reset("sql_easy")
    first = get_table_values(env, "customers")["id"][0]
    execute_sql(env, f"CREATE TABLE t (x NOT NULL); INSERT INTO t SELECT (SELECT id FROM customers WHERE id = {first})")
    assert apply_actions(env, env.task.reference_actions)[-1][0].current_score == 1.0


@pytest.mark.parametrize(
    ("old", "new", "score"),
    [
        (
            "INTO patients (patient_code, birth_date) SELECT DISTINCT",
            "INTO patients SELECT DISTINCT -substr(patient_code, 2),",
            1,
        ),
        (" REFERENCES doctors (id)", " REFERENCES Doctors", 1),
        (" REFERENCES doctors (id)", "", 0.8),
        ("\n  id INTEGER PRIMARY KEY", "\n  id INTEGER", 0.8),
        ("SELECT p.id, d.id", "SELECT p.id, 1 + d.id % 6", 0.6),
    ],
)
def test_normalization_is_graded_on_keys_and_the_rebuilt_join(env, old, new, score):
    env.reset("sql_hard")
    script = ";".join(action["sql"] for action in env.task.reference_actions)
    assert old in script
    observation = execute_sql(env, f"{script.replace(old, new)}; DROP TABLE hospital_records")
    assert observation.current_score == pytest.approx(score)


def test_empty_tables_with_correct_keys_score_zero(env):
    env.reset("sql_hard")
    assert (
        execute_sql(
            env, ";".join(action["sql"].partition(";")[0] for action in env.task.reference_actions)
        ).current_score
        == 0
    )


def test_failing_stage_blocks_further_sql_until_fixed(env):
    env.reset("sql_easy")
    assert send_action(env, "submit_fix", stage_id="load_database", fixed_code="nonsense").tables == {}
    assert "Repair load_database" in send_action(env, **env.task.reference_actions[0]).last_action_result
    assert "load_database: FAILING" in apply_action(env, "check_pipeline_health").last_action_result
    apply_action(env, "submit_fix", stage_id="load_database", fixed_code="")
    assert apply_action(env, **env.task.reference_actions[0]).done
