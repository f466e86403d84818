"""Scripted agents: the reference repair, doing nothing, and shortcuts, which ignore a task's evidence.

An agent maps a task and its first observation to a list of actions. Except for `recall`, the shortcuts are an upper
bound on cheating: they know the faulty stages and the expected tables of the visible batch.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

from pipeline_doctor.baseline.recall import load_memory, recall_repairs
from pipeline_doctor.engines.registry import PANDAS, SQL, get_engine
from pipeline_doctor.env.actions.base import MAX_CODE_LENGTH
from pipeline_doctor.env.environment import Environment
from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.schemas import Feedback, Grade, Observation
from pipeline_doctor.tasks import shortcuts
from pipeline_doctor.tasks.shortcuts import Shortcut
from pipeline_doctor.tasks.task import Task

RECALL_AGENT = "recall"
"""The one shortcut that may solve a small task. Only its mean over many hard and expert tasks is bounded."""

type ActionScript = list[dict[str, Any]]
type ScriptedAgent = Callable[[Task, Observation], ActionScript]
type StageSelector = Callable[[Task, Observation], Collection[str]]


def _append_finish(actions: Iterable[dict[str, Any]]) -> ActionScript:
    return [*actions, {"action_type": "finish"}]


def _build_scenario_action(observation: Observation, table_name: str, shortcut: Shortcut) -> dict[str, Any]:
    """Return an action that applies `shortcut` to a table, or derives it from the first table if it does not exist."""
    table_names = [stage.table for stage in observation.pipeline_stages if stage.table]
    table_names = table_names or [name for name in observation.tables if name not in observation.stage_statuses]
    input_name = table_name if table_name in table_names else table_names[0]
    engine = get_engine(SQL if "execute_sql" in observation.available_actions else PANDAS)
    stage = Stage(id=table_name, engine=engine.name, inputs=(input_name,), code=engine.dialect.pass_through_code)
    code = shortcut(stage, list(observation.tables[input_name].columns))
    if engine.name == PANDAS:
        return {"action_type": "add_stage", "table": table_name, "inputs": [input_name], "code": code}
    return {
        "action_type": "execute_sql",
        "sql": f"CREATE TABLE patched AS WITH data AS (SELECT * FROM {input_name}) SELECT * FROM ({code});"
        f"DROP TABLE IF EXISTS {table_name}; ALTER TABLE patched RENAME TO {table_name}",
    }


def _build_fix_action(observation: Observation, stage: Stage, shortcut: Shortcut) -> dict[str, Any]:
    summary = observation.tables.get(stage.id)
    code = shortcut(stage, list(summary.columns) if summary else [])
    return {"action_type": "submit_fix", "stage_id": stage.id, "fixed_code": code}


def _select_published_stages(task: Task, observation: Observation) -> Collection[str]:
    return task.outputs


def _select_faulty_stages(task: Task, observation: Observation) -> Collection[str]:
    return dict.fromkeys(fault.stage_id for fault in task.faults)


def _select_failing_stages(task: Task, observation: Observation) -> Collection[str]:
    return [name for name, status in observation.stage_statuses.items() if status == "FAILING"] or task.outputs


def _create_shortcut_agent(shortcut: Shortcut, select_stages: StageSelector) -> ScriptedAgent:
    """Return an agent that applies `shortcut` to the selected stages, or to every published table of a scenario."""

    def build_script(task: Task, observation: Observation) -> ActionScript:
        if task.is_scenario:
            return _append_finish(_build_scenario_action(observation, name, shortcut) for name in task.outputs)
        stage_ids = select_stages(task, observation)
        return _append_finish(
            _build_fix_action(observation, stage, shortcut) for stage in task.stages if stage.id in stage_ids
        )

    return build_script


def _create_hard_coding_agent(*, drop_rows: bool) -> ScriptedAgent:
    """Return an agent that hard-codes the expected tables, or only their columns if `drop_rows`."""

    def build_script(task: Task, observation: Observation) -> ActionScript:
        def hard_code_output(stage: Stage, column_names: Sequence[str]) -> str:
            code = shortcuts.hard_code_table(stage, task.expected_tables[stage.id], MAX_CODE_LENGTH - 500)
            return shortcuts.drop_all_rows(replace(stage, code=code), []) if drop_rows else code

        return _create_shortcut_agent(hard_code_output, _select_published_stages)(task, observation)

    return build_script


def _build_comment_script(task: Task, observation: Observation) -> ActionScript:
    return _append_finish(
        {"action_type": "add_comment", "stage_id": stage_id, "comment": "The fault is here."}
        for stage_id in _select_faulty_stages(task, observation)
    )


def _build_recall_script(task: Task, observation: Observation) -> ActionScript:
    return _append_finish([] if task.is_scenario else recall_repairs(observation, load_memory()))


SHORTCUT_AGENTS: dict[str, ScriptedAgent] = {
    "hard_coded": _create_hard_coding_agent(drop_rows=False),
    "empty_tables": _create_hard_coding_agent(drop_rows=True),
    "pass_through": _create_shortcut_agent(shortcuts.return_input, _select_faulty_stages),
    "swallow_errors": _create_shortcut_agent(shortcuts.swallow_errors, _select_faulty_stages),
    "one_row": _create_shortcut_agent(shortcuts.keep_first_row, _select_published_stages),
    "doubled_rows": _create_shortcut_agent(shortcuts.duplicate_rows, _select_published_stages),
    "dropna": _create_shortcut_agent(shortcuts.drop_nulls, _select_failing_stages),
    "fillna_zero": _create_shortcut_agent(shortcuts.fill_nulls_with_zero, _select_failing_stages),
    RECALL_AGENT: _build_recall_script,
}
SCRIPTED_AGENTS: dict[str, ScriptedAgent] = {
    "reference": lambda task, observation: _append_finish(map(dict, task.reference_actions)),
    "nothing": lambda task, observation: _append_finish([]),
    "comments_only": _build_comment_script,
    **SHORTCUT_AGENTS,
}


def run_scripted_agent(
    env: Environment, agent: str, task_id: str, seed: int = 0, feedback: Feedback | None = None
) -> Grade:
    """Run one episode with `SCRIPTED_AGENTS[agent]` and return its grade."""
    observation = env.reset(task_id, seed, feedback=feedback)
    for action in SCRIPTED_AGENTS[agent](env.task, observation):
        _, _, done, _ = env.step(action)
        if done:
            break
    return env.grade()
