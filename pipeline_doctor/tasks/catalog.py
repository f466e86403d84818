"""Parses task ids and lists named tasks, without building a task or importing pandas."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Literal, get_args

import yaml
from pydantic import BaseModel

from pipeline_doctor.errors import UnknownTaskError
from pipeline_doctor.schemas import Feedback
from pipeline_doctor.tasks.tiers import TIERS

TASK_VERSION = 2
"""Incremented whenever the same id and seed would give a different task or score."""

Difficulty = Literal["easy", "medium", "hard", "expert"]
DIFFICULTIES: tuple[Difficulty, ...] = get_args(Difficulty)
"""The default mix of tiers."""
SPLITS = ("train", "validation", "test")
DEFAULT_TASK_ID = "dtype_cast_failure"
GENERATED_ID_PATTERN = re.compile(r"([\w-]+)-(\w+)-(0|[1-9][0-9]{0,17})")
BROKEN_TASK_SUFFIX = "-repair"
"""After the name of a custom pipeline, selects the episode that repairs that pipeline as it is."""
BROKEN_TASK_MAX_STEPS = 40
DRAWN_INDEX_LIMIT = 10**9
PACKAGE_DIRECTORY = Path(__file__).resolve().parents[1]


class NamedTask(BaseModel, frozen=True):
    """The fields common to every `task.yaml`. The directory name is the task id."""

    task_id: str
    family: str = "classic"
    difficulty: Difficulty
    max_steps: int
    summary: str
    feedback: Feedback = "live"


@dataclass(frozen=True)
class GeneratedTaskId:
    collection: str
    """A split, or the name of a user's pipeline."""
    difficulty: str
    """The name of a tier."""
    index: int

    def __str__(self) -> str:
        return f"{self.collection}-{self.difficulty}-{self.index}"


@cache
def find_task_files() -> dict[str, Path]:
    return {path.parent.name: path for path in sorted(PACKAGE_DIRECTORY.glob("pipelines/*/*/task.yaml"))}


@cache
def load_named_tasks() -> dict[str, NamedTask]:
    tasks = [
        NamedTask(task_id=name, **yaml.load(path.read_bytes(), yaml.CSafeLoader))
        for name, path in find_task_files().items()
    ]
    tasks.sort(key=lambda task: (task.family != "classic", task.family, DIFFICULTIES.index(task.difficulty)))
    return {task.task_id: task for task in tasks}


def parse_task_id(
    task_id: str, custom_pipeline_names: Collection[str] = (), tier_names: Collection[str] = TIERS
) -> NamedTask | GeneratedTaskId:
    if task_id in load_named_tasks():
        return load_named_tasks()[task_id]
    match = GENERATED_ID_PATTERN.fullmatch(task_id)
    if match and match[1] in (*SPLITS, *custom_pipeline_names) and match[2] in tier_names:
        return GeneratedTaskId(match[1], match[2], int(match[3]))
    raise UnknownTaskError(
        f"unknown task {task_id[:100]!r}: choose one of {', '.join(load_named_tasks())}, or "
        f"{format_id_template(custom_pipeline_names, tier_names)}"
    )


def format_id_template(custom_pipeline_names: Collection[str], tier_names: Collection[str]) -> str:
    """Return the form of generated task ids, for messages."""
    return f"<{'|'.join([*SPLITS, *custom_pipeline_names])}>-<{'|'.join(tier_names)}>-<index>"


def is_test_task(task_id: str) -> bool:
    match = GENERATED_ID_PATTERN.fullmatch(task_id)
    return match is not None and match[1] == "test"


def compose_task_id(
    task_id: str | None, split: str | None, difficulty: str | None, index: int | None, seed: int | None = None
) -> str:
    """Return the id that the arguments of `reset` select.

    Without `index`, one is drawn: from `seed` if that is given, and else from the system's entropy. Without
    `difficulty`, the index cycles through `DIFFICULTIES`.
    """
    if split is None and difficulty is None and index is None:
        return DEFAULT_TASK_ID if task_id is None else task_id
    if task_id is not None:
        raise UnknownTaskError(
            f"give either task_id, or split, difficulty and index; got both, with task_id {task_id[:100]!r}"
        )
    if index is None:
        index = Random(seed).randrange(DRAWN_INDEX_LIMIT)
    if difficulty is None:
        index, tier_index = divmod(index, len(DIFFICULTIES))
        difficulty = DIFFICULTIES[tier_index]
    return f"{'train' if split is None else split}-{difficulty}-{index}"
