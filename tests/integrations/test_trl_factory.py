"""Pickling a factory, and training without a dataset. The calls imitate those of TRL 1.21's `GRPOTrainer`."""

import pickle
from types import SimpleNamespace

import cloudpickle
import pytest

from pipeline_doctor import solution
from pipeline_doctor.integrations import trl
from pipeline_doctor.integrations.trl import PipelineRepair, environment_factory

EMPTY_ROW = {"prompt": [{"role": "user", "content": ""}]}


@pytest.fixture
def started_indexes(monkeypatch):
    """The index of each task that a reset starts. No task is built."""
    indexes = []

    def create_rollout(task_loader, task_id, seed, feedback):
        indexes.append(int(task_id.rpartition("-")[2]))
        return SimpleNamespace(action_types=(), initial_prompt="")

    monkeypatch.setattr(trl, "Rollout", create_rollout)
    return indexes


def reset_batches(factory, rollout_count, batch_count):
    pool = [factory() for _ in range(rollout_count)]
    for tools in pool * batch_count:
        tools.reset(**EMPTY_ROW)


@pytest.mark.parametrize("pickler", [pickle, cloudpickle])
def test_a_configured_factory_survives_pickling(pickler, tmp_path, monkeypatch):
    tier_file = tmp_path / "tiers.yaml"
    tier_file.write_text("tiny: {stage_count: 2, fault_count: 1, pipeline_source: synthesized}")
    actions = solution("train-tiny-0", salt="secret", tiers=tier_file)
    monkeypatch.setenv("PIPELINE_DOCTOR_SALT", "secret")
    factory = environment_factory("sql", tiers=tier_file, difficulty="tiny")
    expected_prompt = factory().reset(**EMPTY_ROW)
    data = pickler.dumps(factory)
    monkeypatch.delenv("PIPELINE_DOCTOR_SALT")
    tier_file.unlink()
    tools = pickle.loads(data)()
    assert hasattr(tools, "execute_sql")
    assert tools.reset(**EMPTY_ROW) == expected_prompt
    assert expected_prompt.startswith("You are a data engineer")
    for action in actions:
        getattr(tools, action.pop("action_type"))(**action)
    assert tools.get_reward() == 1
    assert pickle.loads(pickler.dumps(PipelineRepair)) is PipelineRepair


def test_without_training_args_each_batch_shares_a_task(started_indexes):
    reset_batches(environment_factory(difficulty="easy", n=3, start_index=1), rollout_count=2, batch_count=3)
    assert started_indexes == [1, 1, 2, 2, 0, 0]


@pytest.mark.parametrize(
    ("world_size", "tensor_parallel_size", "expected_indexes"),
    [
        (1, 1, [[0] * 4 + [1] * 4 + [2] * 4 + [3] * 4 + [4] * 4 + [5] * 4]),
        (2, 1, [[0, 0, 0, 0, 1, 1, 3, 3, 3, 3, 4, 4], [1, 1, 2, 2, 2, 2, 4, 4, 5, 5, 5, 5]]),
        (3, 3, [[0, 0, 0, 0, 1, 1, 1, 1]] * 3),
    ],
)
def test_with_training_args_each_group_has_its_own_task(
    started_indexes, world_size, tensor_parallel_size, expected_indexes
):
    for process_index in range(world_size):
        args = SimpleNamespace(
            num_generations=4,
            generation_batch_size=12,
            world_size=world_size,
            process_index=process_index,
            parallelism_config=SimpleNamespace(tp_size=tensor_parallel_size) if tensor_parallel_size > 1 else None,
        )
        started_indexes.clear()
        reset_batches(environment_factory(difficulty="easy", training_args=args), 12 // world_size, batch_count=2)
        assert started_indexes == expected_indexes[process_index]


def test_a_dataset_without_task_ids_is_rejected():
    with pytest.raises(ValueError, match=r"columns \['prompt', 'task'\] but no task_id"):
        PipelineRepair().reset(**EMPTY_ROW, task="train-easy-0")
