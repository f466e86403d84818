"""Training with TRL: `GRPOTrainer(environment_factory=PipelineRepair, train_dataset=task_dataset())`.

Importing this module requires neither TRL nor torch.
"""

import copyreg
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from inspect import Parameter, Signature
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from pipeline_doctor.baseline.prompts import build_system_prompt
from pipeline_doctor.env.actions import ACTIONS, get_action_types
from pipeline_doctor.env.environment import PipelineDirectories
from pipeline_doctor.errors import NoEpisodeError
from pipeline_doctor.integrations.group_schedule import GroupSchedule
from pipeline_doctor.integrations.rollout import Rollout
from pipeline_doctor.integrations.selection import select_task_ids
from pipeline_doctor.schemas import Feedback
from pipeline_doctor.tasks.cache import TaskLoader
from pipeline_doctor.tasks.catalog import DRAWN_INDEX_LIMIT, compose_task_id, load_named_tasks, parse_task_id
from pipeline_doctor.tasks.custom_tiers import CustomTiers, resolve_tiers

if TYPE_CHECKING:
    from datasets import Dataset

__all__ = ["PipelineRepair", "environment_factory", "task_dataset", "task_rows"]


@dataclass(frozen=True, kw_only=True, repr=False)
class _FactoryConfig:
    """The arguments of `environment_factory`, resolved so that they mean the same in another process."""

    action_types: tuple[str, ...]
    feedback: Feedback | None
    loader_options: dict[str, Any]
    split: str
    difficulty: str | None
    task_count: int
    start_index: int
    schedule: GroupSchedule | None

    @cached_property
    def task_loader(self) -> TaskLoader:
        return TaskLoader(**self.loader_options)

    @cached_property
    def reset_indexes(self) -> Iterator[int]:
        """Counts the resets without a `task_id`, over all instances in this process."""
        return count()

    def __getstate__(self) -> dict[str, Any]:
        """Omit the cached properties."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


class _EnvironmentType(type):
    """The metaclass of generated classes. It has a reducer, since pickle otherwise stores a class by its name."""

    _config: _FactoryConfig


class ToolEnvironment:
    """TRL exposes every public method except `reset` and `get_reward` as a tool, so only actions may be public."""

    _config: _FactoryConfig
    _rollout: Rollout | None = None
    _batch_index = 0

    def reset(
        self, *, task_id: str | None = None, seed: int | None = 0, feedback: Feedback | None = None, **row: Any
    ) -> str:
        """Start the task of a dataset row, and return the text that TRL appends to the row's prompt.

        Without a dataset, TRL passes only an empty prompt. The next task starts, and the text has the instructions too.
        """
        self._rollout = None
        instructions = ""
        if task_id is None:
            if row.keys() - {"prompt"}:
                raise ValueError(f"the dataset row has the columns {sorted(row)} but no task_id: use task_dataset()")
            task_id = self._select_next_task()
            instructions = f"{build_system_prompt((), with_tools=True)}\n\n"
        rollout = Rollout(self._config.task_loader, task_id, seed, feedback or self._config.feedback)
        if missing_tools := [name for name in rollout.action_types if not hasattr(self, name)]:
            raise ValueError(
                f"task_id {task_id!r} requires unavailable tools ({', '.join(missing_tools)}): "
                f"use environment_factory(families=[{load_named_tasks()[task_id].family!r}])"
            )
        self._rollout = rollout
        return instructions + rollout.initial_prompt

    def get_reward(self) -> float:
        """Return the score minus the penalties. An unfinished episode ends here."""
        grade = self._get_rollout().grade_episode()
        return grade.score - grade.penalties

    def _select_next_task(self) -> str:
        """TRL resets each instance once in a batch, so without a schedule all rollouts of a batch share a task."""
        config = self._config
        index = config.schedule.get_group_index(next(config.reset_indexes)) if config.schedule else self._batch_index
        self._batch_index += 1
        return compose_task_id(None, config.split, config.difficulty, (config.start_index + index) % config.task_count)

    def _get_rollout(self) -> Rollout:
        if self._rollout is None:
            raise NoEpisodeError
        return self._rollout


def environment_factory(
    families: str | Iterable[str] = (),
    *,
    feedback: Feedback | None = None,
    pipelines: PipelineDirectories = (),
    salt: str | None = None,
    rows: int | None = None,
    tiers: CustomTiers = None,
    pack: str | Path | None = None,
    split: str = "train",
    difficulty: str | None = None,
    n: int = DRAWN_INDEX_LIMIT,
    start_index: int = 0,
    training_args: Any = None,
) -> type[ToolEnvironment]:
    """Return a picklable class with the tools of repair tasks and of `families`.

    `pipelines`, `salt`, `rows`, `tiers` and `pack` are as for `Environment`. Without a dataset, rollouts cycle through
    the first `n` tasks of `split`, from `start_index`. Each group gets its own task if `training_args` is the trainer's
    `GRPOConfig`, and otherwise each generation batch does.
    """
    if n < 1 or start_index < 0:
        raise ValueError(f"n must be positive and start_index non-negative, got n={n!r}, start_index={start_index!r}")
    directories = [Path(path).resolve() for path in ([pipelines] if isinstance(pipelines, str | Path) else pipelines)]
    loader_options: dict[str, Any] = {"pipelines": directories, "rows": rows, "tiers": resolve_tiers(tiers)}
    if pack is not None:
        loader_options["pack"] = Path(pack).resolve()
    task_loader = TaskLoader(salt=salt, **loader_options)
    parse_task_id(compose_task_id(None, split, difficulty, 0), task_loader.custom_providers, task_loader.tiers)
    action_types = list(get_action_types())
    for family in [families] if isinstance(families, str) else families:
        action_types += _get_family_action_types(family, task_loader)
    config = _FactoryConfig(
        action_types=tuple(action_types),
        feedback=feedback,
        loader_options=loader_options | {"salt": task_loader.salt},
        split=split,
        difficulty=difficulty,
        task_count=n,
        start_index=start_index,
        schedule=None if training_args is None else GroupSchedule.from_training_args(training_args),
    )
    return _create_environment_class(config)


def _create_environment_class(config: _FactoryConfig) -> type[ToolEnvironment]:
    methods = {name: _build_tool_method(name) for name in config.action_types}
    members = {"__module__": __name__, "_config": config, **methods}
    return cast("type[ToolEnvironment]", _EnvironmentType("PipelineRepair", (ToolEnvironment,), members))


def _reduce_environment_class(cls: _EnvironmentType) -> Any:
    """A user's subclass, and the module's own `PipelineRepair`, are stored by name."""
    if cls is PipelineRepair or "_config" not in vars(cls):
        return cls.__qualname__
    return _create_environment_class, (cls._config,)


copyreg.pickle(_EnvironmentType, _reduce_environment_class)


def _get_family_action_types(family: str, task_loader: TaskLoader) -> tuple[str, ...]:
    task_id_by_family = {task.family: task.task_id for task in reversed(load_named_tasks().values())}
    if family not in task_id_by_family:
        raise ValueError(f"unknown task family {family!r}: choose from {', '.join(sorted(task_id_by_family))}")
    return get_action_types(task_loader.get_task(task_id_by_family[family]).family)


def _build_tool_method(name: str) -> Callable[..., str]:
    """Build the method for action `name`. transformers derives the tool schema from its signature and docstring."""

    def call_action(self: ToolEnvironment, /, **arguments: Any) -> str:
        return self._get_rollout().apply_action(name, arguments)

    action = ACTIONS[name]
    fields = {key: field for key, field in action.model_fields.items() if key != "action_type"}
    parameters = [
        Parameter(
            key,
            Parameter.KEYWORD_ONLY,
            default=Parameter.empty if field.is_required() else field.default,
            annotation=field.annotation,
        )
        for key, field in fields.items()
    ]
    argument_docs = "".join(f"\n    {key}: {field.description}" for key, field in fields.items())
    call_action.__name__ = call_action.__qualname__ = name
    call_action.__doc__ = action.get_description() + (f"\n\nArgs:{argument_docs}" if fields else "")
    call_action.__annotations__ = {key: field.annotation for key, field in fields.items()}
    call_action.__dict__["__signature__"] = Signature([Parameter("self", Parameter.POSITIONAL_ONLY), *parameters])
    return call_action


PipelineRepair = environment_factory()
"""The environment class for generated and classic tasks."""


def task_rows(
    split: str = "train",
    n: int = 1_000,
    *,
    difficulty: str | None = None,
    tasks: str | Sequence[str] | None = None,
    seeds: Sequence[int] = (0,),
    pipelines: PipelineDirectories = (),
    tiers: CustomTiers = None,
) -> list[dict[str, Any]]:
    """Return a row for each task and seed. The tasks are `tasks`, or else the first `n` of `split`."""
    task_loader = TaskLoader(pipelines, tiers=tiers)
    task_ids = select_task_ids(
        split=split,
        difficulty=difficulty,
        task_count=n,
        listed_ids=tasks,
        custom_pipeline_names=task_loader.custom_providers,
        tier_names=task_loader.tiers,
    )
    system_prompt = build_system_prompt(get_action_types(), with_tools=True)
    return [
        {
            "prompt": [{"role": "system", "content": system_prompt}, {"role": "user", "content": ""}],
            "task_id": task_id,
            "seed": seed,
        }
        for task_id in task_ids
        for seed in seeds
    ]


def task_dataset(*args: Any, **options: Any) -> Dataset:
    """Return `task_rows(*args, **options)` as a Hugging Face dataset."""
    from datasets import Dataset

    return Dataset.from_list(task_rows(*args, **options))
