"""`repair` on generated tasks that are exported as broken pipelines: `python -m benchmarks.repair`."""

from collections import Counter
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq
import typer
import yaml

from pipeline_doctor import Environment
from pipeline_doctor.baseline.scripted_agents import RECALL_AGENT, SCRIPTED_AGENTS, SHORTCUT_AGENTS
from pipeline_doctor.cli.repair import UNVERIFIED_EXIT_STATUS
from pipeline_doctor.cli.table_format import format_csv_lines
from pipeline_doctor.schemas import Observation
from pipeline_doctor.tasks.catalog import compose_task_id
from pipeline_doctor.tasks.export import export_task
from pipeline_doctor.tasks.task import Task
from tests.baseline.mock_chat import ChatServer, build_tool_reply, invoke_cli

SHORTCUT_NAMES = tuple(name for name in SHORTCUT_AGENTS if name != RECALL_AGENT)


def generate_faulty_tasks() -> Iterator[tuple[Task, Observation]]:
    """Yield the train tasks that are not false alarms, cycling from easy to expert."""
    with Environment() as env:
        for index in count():
            observation = env.reset(compose_task_id(None, "train", None, index))
            if not env.task.is_false_alarm:
                yield env.task, observation


def export_broken_pipeline(task: Task, directory: Path, suffix: str) -> None:
    """Export `task` with the known-good outputs of its one batch, as `.csv` or `.parquet` files."""
    export_task(task, directory)
    for name, table in task.expected_tables.items():
        path = directory / f"{name}{suffix}"
        if suffix == ".csv":
            path.write_text("".join(f"{line}\n" for line in format_csv_lines(table)), encoding="utf-8")
        else:
            pq.write_table(table, path)
    manifest = yaml.safe_load((directory / "pipeline.yaml").read_bytes())
    manifest["outputs"] = {name: {"expected": f"{name}{suffix}"} for name in task.outputs}
    (directory / "pipeline.yaml").write_bytes(yaml.safe_dump(manifest, encoding="utf-8"))


def is_script_verified(chat: ChatServer, directory: Path, task: Task, observation: Observation, agent: str) -> bool:
    """Run `repair` on `directory` while `chat` replies with the actions of the scripted `agent`."""
    chat.script = [build_tool_reply(action) for action in SCRIPTED_AGENTS[agent](task, observation)]
    chat.requests.clear()
    options = (
        "--model",
        "scripted",
        "--base-url",
        chat.url,
        "--max-steps",
        100,
        "--ticket-file",
        directory / "README.md",
    )
    result = invoke_cli("repair", directory, "--output", directory / f"{agent}.patch", *options)
    if result.exit_code not in (0, UNVERIFIED_EXIT_STATUS):
        raise RuntimeError(f"repair failed on {task.id} with {agent}: {result.output}")
    return bool(result.exit_code == 0)


def main(task_count: int = 30, first_index: int = 0) -> None:
    """Print how many patches of each scripted agent are verified. Expected tables alternate between CSV and Parquet."""
    verified_counts = Counter(dict.fromkeys(("reference", *SHORTCUT_NAMES), 0))
    tasks = islice(enumerate(generate_faulty_tasks()), first_index, first_index + task_count)
    with ChatServer() as chat:
        for index, (task, observation) in tasks:
            with TemporaryDirectory() as directory:
                export_broken_pipeline(task, Path(directory), ".csv" if index // 4 % 2 else ".parquet")
                agents = [
                    name
                    for name in verified_counts
                    if is_script_verified(chat, Path(directory), task, observation, name)
                ]
            verified_counts.update(agents)
            print(f"{task.id}: verified {', '.join(agents) or 'nothing'}", flush=True)
        chat.shutdown()
    for agent, verified_count in verified_counts.items():
        print(f"{agent}: {verified_count} of {task_count} verified")


if __name__ == "__main__":
    typer.run(main)
