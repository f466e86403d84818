"""Steps through scenario tasks."""

from pipeline_doctor.tasks.catalog import load_named_tasks

SCENARIO_TASK_IDS = [name for name, task in load_named_tasks().items() if task.family != "classic"]
TABLE_TASK_IDS = [name for name in SCENARIO_TASK_IDS if not name.startswith("sql")]


def send_action(env, action_type, **fields):
    return env.step({"action_type": action_type, **fields})[0]


def apply_action(env, action_type, **fields):
    """Send the action, assert that it succeeds, and return the observation."""
    observation = send_action(env, action_type, **fields)
    assert not observation.last_action_error, observation.last_action_result
    return observation


def apply_actions(env, actions):
    """Apply `actions`, assert that none fails, and return each step's observation and reward."""
    steps = [env.step(action)[:2] for action in actions]
    assert not any(observation.last_action_error for observation, _ in steps), env.episode.state.action_log
    return steps


def get_table_values(env, table):
    run = env.episode.pipeline_run
    return run.runner.fetch_table(run.nodes[table]).to_pydict()
