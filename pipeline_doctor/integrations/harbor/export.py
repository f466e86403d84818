"""Writes a Harbor task whose verifier runs in a separate container and receives only the stage files."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import yaml

from pipeline_doctor.atomic_files import create_directory_atomically
from pipeline_doctor.env.workspace.export import AGENT_PROMPT, export_workspace
from pipeline_doctor.env.workspace.grading import check_gradable
from pipeline_doctor.env.workspace.metadata import METADATA_FILENAME
from pipeline_doctor.integrations.harbor.wheels import WHEEL_FILENAME, ImageRole, build_wheel
from pipeline_doctor.pipelines.model import replace_stage_code
from pipeline_doctor.tasks.cache import TaskLoader
from pipeline_doctor.tasks.catalog import TASK_VERSION
from pipeline_doctor.tasks.custom_tiers import dump_custom_tiers
from pipeline_doctor.tasks.export import get_stage_path
from pipeline_doctor.tasks.task import Task

MIN_AGENT_TIMEOUT_SECONDS = 1_800
AGENT_SECONDS_PER_STEP = 60

_DOCKERFILE_TEMPLATE = """\
FROM python:{python_version}-slim-trixie
RUN apt-get update && apt-get install --yes --no-install-recommends libseccomp2 && rm -rf /var/lib/apt/lists/*
COPY {wheel} /opt/{wheel}
RUN pip install --no-cache-dir /opt/{wheel}
COPY {copy_arguments}
WORKDIR /app
"""
_CONFIG_TEMPLATE = """\
schema_version = "1.4"
artifacts = ["/app/stages"]

[task]
name = {name}
description = "Repair a data pipeline"

[metadata]
difficulty = {difficulty}
seed = {seed}
task_version = {task_version}

[agent]
timeout_sec = {agent_timeout}

[environment]
workdir = "/app"

[verifier]
environment_mode = "separate"
timeout_sec = 1800
"""
_SALT_CONFIG = 'env = { PIPELINE_DOCTOR_SALT = "${PIPELINE_DOCTOR_SALT}" }\n'
_TEST_SCRIPT_TEMPLATE = """\
#!/bin/bash
set -euo pipefail
# With this file, a wrong salt is an error instead of a reward of 0.
cp /tests/{metadata_filename} /app/
pipeline-doctor grade {arguments} --json > /logs/verifier/grade.json
python -I -c 'import json, sys; print(json.load(sys.stdin)["score"])' \\
    < /logs/verifier/grade.json > /logs/verifier/reward.txt
"""


def export_harbor_task(loader: TaskLoader, task_id: str, seed: int, output_directory: Path) -> None:
    """Write a task of `loader` to `output_directory`, which must be empty or absent. The salt is not written."""
    if loader.custom_providers:
        raise ValueError(
            "a Harbor export takes no --pipeline: the verifier's image would contain the pipeline's unprotected data"
        )
    if loader.row_count is not None:
        raise ValueError(f"a Harbor export needs the default row count, not rows={loader.row_count}")
    task = loader.get_task(task_id, seed)
    check_gradable(task)
    with create_directory_atomically(output_directory) as directory:
        workspace_directory = directory / "environment" / "workspace"
        export_workspace(task, workspace_directory)
        files = {
            "instruction.md": f"{AGENT_PROMPT}\n\nThe pipeline is in `/app`.\n\n# Ticket\n\n{task.ticket}\n",
            "task.toml": _build_config(task) + (_SALT_CONFIG if loader.salt else ""),
            "environment/Dockerfile": _build_dockerfile("workspace/ /app/"),
            "tests/Dockerfile": _build_dockerfile(". /tests/"),
            **_build_verifier_files(task, loader),
            **_build_solution_files(task),
        }
        for relative_path, text in files.items():
            path = directory / relative_path
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
            if path.suffix == ".sh":
                path.chmod(0o755)
        shutil.copy(workspace_directory / METADATA_FILENAME, directory / "tests")
        build_contexts: dict[str, ImageRole] = {"environment": "agent", "tests": "verifier"}
        for name, role in build_contexts.items():
            (directory / name / WHEEL_FILENAME).write_bytes(build_wheel(role))


def _build_config(task: Task) -> str:
    return _CONFIG_TEMPLATE.format(
        name=json.dumps(f"pipeline-doctor/{task.id}"),
        difficulty=json.dumps(task.difficulty),
        seed=task.seed,
        task_version=TASK_VERSION,
        agent_timeout=max(MIN_AGENT_TIMEOUT_SECONDS, AGENT_SECONDS_PER_STEP * task.max_steps),
    )


def _build_dockerfile(copy_arguments: str) -> str:
    python_version = f"{sys.version_info.major}.{sys.version_info.minor}"
    return _DOCKERFILE_TEMPLATE.format(
        python_version=python_version, wheel=WHEEL_FILENAME, copy_arguments=copy_arguments
    )


def _build_verifier_files(task: Task, loader: TaskLoader) -> dict[str, str]:
    files = {}
    arguments = [task.id, "/app", f"--seed={task.seed}"]
    if custom_tiers := dump_custom_tiers(loader.tiers):
        files["tests/tiers.yaml"] = yaml.safe_dump(custom_tiers)
        arguments.append("--tiers=/tests/tiers.yaml")
    script = _TEST_SCRIPT_TEMPLATE.format(metadata_filename=METADATA_FILENAME, arguments=shlex.join(arguments))
    return files | {"tests/test.sh": script}


def _build_solution_files(task: Task) -> dict[str, str]:
    """The script for a false alarm changes nothing."""
    fixed_code = {action["stage_id"]: action["fixed_code"] for action in task.reference_actions}
    fixed_stages = [stage for stage in replace_stage_code(task.stages, fixed_code) if stage.id in fixed_code]
    files = {f"solution/{get_stage_path(stage)}": stage.code for stage in fixed_stages}
    copy_command = "cp -R /solution/stages/. /app/stages/\n" if files else ""
    return files | {"solution/solve.sh": f"#!/bin/bash\nset -euo pipefail\n{copy_command}"}
