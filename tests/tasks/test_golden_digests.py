"""Pins the prompt, data and reference repair of a sample of tasks. The digests change only with `TASK_VERSION`.

After raising it, write the new digests with `python -m tests.tasks.test_golden_digests`.
"""

import hashlib
import json
from pathlib import Path

import pytest

from pipeline_doctor import Environment, solution
from pipeline_doctor.engines.columns import deserialize_table
from pipeline_doctor.env.rendering import render
from pipeline_doctor.tasks.catalog import DIFFICULTIES, SPLITS, TASK_VERSION, load_named_tasks

TASK_IDS = [*load_named_tasks(), *(f"{split}-{tier}-0" for split in SPLITS for tier in DIFFICULTIES)]
DIGEST_FILE = Path(__file__).with_name(f"golden_digests_v{TASK_VERSION}.json")


def compute_digests(env, task_id):
    prompt = render(env.reset(task_id))
    data = {name: deserialize_table(source.data).to_pydict() for name, source in env.task.visible_tables.items()}
    parts = {"prompt": prompt, "data": data, "repair": solution(task_id)}
    return {
        name: hashlib.sha256(json.dumps(part, sort_keys=True, default=str).encode()).hexdigest()[:16]
        for name, part in parts.items()
    }


@pytest.mark.parametrize("task_id", TASK_IDS)
def test_task_matches_its_golden_digests(env, task_id):
    assert compute_digests(env, task_id) == json.loads(DIGEST_FILE.read_text())[task_id]


if __name__ == "__main__":
    with Environment() as environment, DIGEST_FILE.open("x") as file:
        json.dump({task_id: compute_digests(environment, task_id) for task_id in TASK_IDS}, file, indent=1)
