"""Select the tasks of a dataset or an evaluation run."""

from collections.abc import Collection, Sequence

from pipeline_doctor.tasks.catalog import compose_task_id, parse_task_id

MAX_TASKS = 1_000_000


def select_task_ids(
    *,
    split: str | None,
    difficulty: str | None,
    task_count: int,
    listed_ids: str | Sequence[str] | None,
    custom_pipeline_names: Collection[str],
    tier_names: Collection[str],
) -> list[str]:
    """Return `listed_ids` (a sequence or comma-separated text), or else the first `task_count` ids of `split`.

    Every id is validated here, so that an invalid one fails before the run starts.
    """
    if listed_ids is not None:
        entries = listed_ids.split(",") if isinstance(listed_ids, str) else listed_ids
        task_ids = [task_id for task_id in map(str.strip, entries) if task_id]
        if not task_ids:
            raise ValueError(f"tasks must list at least one task id, not {listed_ids!r}")
    elif 1 <= task_count <= MAX_TASKS:
        task_ids = [compose_task_id(None, split, difficulty, index) for index in range(task_count)]
    else:
        raise ValueError(f"n must be between 1 and {MAX_TASKS:,}, not {task_count!r}")
    for task_id in task_ids:
        parse_task_id(task_id, custom_pipeline_names, tier_names)
    return task_ids
