import pytest

from pipeline_doctor.tasks.catalog import load_named_tasks
from pipeline_doctor.tasks.scenarios.config import PenaltySettings, load_scenario
from pipeline_doctor.tasks.scenarios.generators.registry import BatchContext, get_generator, register_generator

SCENARIO_IDS = [task_id for task_id, task in load_named_tasks().items() if task.family != "classic"]


@pytest.mark.parametrize("task_id", SCENARIO_IDS)
def test_generator_returns_every_target_table(task_id):
    scenario = load_scenario(task_id)
    streamed_row_count = scenario.stream.row_count if scenario.stream else 0
    context = BatchContext(seed=0, batch_index=0, scale=1, streamed_row_count=streamed_row_count)
    assert set(get_generator(task_id)(context).expected) == set(scenario.targets)


def test_registry_rejects_unknown_and_duplicate_ids():
    with pytest.raises(LookupError, match="task_id 'missing'"):
        get_generator("missing")
    with pytest.raises(ValueError, match="already registered for task_id 'sql_easy'"):
        register_generator("sql_easy")(get_generator("sql_hard"))


def test_step_penalty_is_divided_among_the_steps_that_are_not_free():
    penalties = PenaltySettings(free_step_share=0.4, max_step_penalty=0.06).build_config(max_steps=10)
    assert (penalties.free_step_count, penalties.per_extra_step) == (4, pytest.approx(0.01))
