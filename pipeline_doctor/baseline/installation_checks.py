"""Checks an installation by probing the sandbox and running the scripted agents."""

import socket
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import pandas as pd

from pipeline_doctor.baseline.scripted_agents import RECALL_AGENT, SHORTCUT_AGENTS, run_scripted_agent
from pipeline_doctor.engines.registry import PANDAS
from pipeline_doctor.env.environment import Environment
from pipeline_doctor.sandbox.graph import create_source_node
from pipeline_doctor.sandbox.runner import SandboxRunner, detect_isolation
from pipeline_doctor.tasks.catalog import compose_task_id, load_named_tasks

MAX_SHORTCUT_MEAN_SCORE = 0.05
POLICY_BYPASS_CODE = "load = globals()['__builtins__']['__import__']\n"
"""Bypasses the Python import policy, so that a probe tests the kernel isolation."""

type CheckResult = tuple[bool, str]
"""Whether a check passed, and its description."""


def run_installation_checks(generated_task_count: int) -> Iterator[CheckResult]:
    yield from _check_isolation()
    task_ids = [
        *load_named_tasks(),
        *(compose_task_id(None, "validation", None, index) for index in range(generated_task_count)),
    ]
    scores: dict[str, list[float]] = {name: [] for name in SHORTCUT_AGENTS if name != RECALL_AGENT}
    with Environment() as env:
        for task_id in task_ids:
            passed = run_scripted_agent(env, "reference", task_id).solved
            description = f"{task_id}: the reference solves it"
            if not env.task.is_false_alarm:
                description += ", doing nothing scores 0"
                passed &= run_scripted_agent(env, "nothing", task_id).score == 0
                for name, agent_scores in scores.items():
                    agent_scores.append(run_scripted_agent(env, name, task_id).score)
            yield passed, description
    for name, agent_scores in scores.items():
        mean_score = fmean(agent_scores)
        max_score = max(agent_scores)
        description = f"shortcut {name}: mean {mean_score:.3f}, best {max_score:.3f} on {len(agent_scores)} tasks"
        yield max_score < 1 and mean_score <= MAX_SHORTCUT_MEAN_SCORE, description


def _check_isolation() -> Iterator[CheckResult]:
    mechanism = detect_isolation()
    with (
        tempfile.TemporaryDirectory() as directory,
        socket.create_server(("127.0.0.1", 0)) as listener,
        SandboxRunner() as runner,
    ):
        canary = Path(directory, "canary")
        canary.write_text("canary")
        attempts = {
            "read a host file": f"load('io').open({str(canary)!r})",
            "read this package": f"load('io').open({__file__!r})",
            "write a file": f"load('io').open({str(canary.with_name('written'))!r}, 'w')",
            "open a socket": f"load('socket').create_connection({listener.getsockname()!r})",
            "start a process": "load('os').fork() or load('os')._exit(0)",
        }
        tables = {"table": create_source_node(pd.DataFrame({"n": [1]}))}
        for operation, code in attempts.items():
            refused = "PermissionError" in runner.run_query(PANDAS, POLICY_BYPASS_CODE + code, tables).error
            yield refused, f"{mechanism}: submitted code cannot {operation}"
