"""Writes the agent-visible part of a task as a pipeline directory."""

from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
import yaml

from pipeline_doctor.atomic_files import create_directory_atomically
from pipeline_doctor.engines.columns import deserialize_table
from pipeline_doctor.engines.registry import STAGE_ENGINES, get_engine
from pipeline_doctor.pipelines.manifest import MAX_SOURCES
from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.table_versions import get_latest_stage_ids
from pipeline_doctor.tasks.task import Task


def export_task(task: Task, output_directory: Path) -> None:
    """Write `task` to `output_directory`, which must be empty or absent. A failed export leaves no files."""
    if any(stage.engine not in STAGE_ENGINES for stage in task.stages):
        raise ValueError(
            f"task {task.id!r} cannot be exported: it works on a database, and a pipeline directory holds only tables"
        )
    with create_directory_atomically(output_directory) as directory:
        (directory / "data").mkdir()
        (directory / "stages").mkdir()
        source_paths = {}
        for name, source in task.visible_tables.items():
            source_paths[name] = f"data/{name}.parquet"
            pq.write_table(deserialize_table(source.data), directory / source_paths[name])
        if len(source_paths) > MAX_SOURCES:  # No stage reads an evidence table, so the manifest can omit them.
            source_paths = {name: source_paths[name] for name in task.sources}
        manifest = {
            "version": 1,
            "name": task.pipeline,
            "sources": source_paths,
            "stages": [_write_stage(stage, directory) for stage in task.stages],
            "outputs": list(get_latest_stage_ids(task.stages).values() or task.outputs),
        }
        if as_of := next(filter(None, (stage.as_of for stage in task.stages)), None):
            manifest["as_of"] = as_of.isoformat()
        (directory / "pipeline.yaml").write_bytes(yaml.safe_dump(manifest, sort_keys=False, encoding="utf-8"))
        sections = (f"# {title}\n\n{text}\n" for title, text in {"Ticket": task.ticket, **task.documents}.items())
        (directory / "README.md").write_text("\n".join(sections), encoding="utf-8")


def get_stage_path(stage: Stage) -> str:
    """Return the path of the code file of `stage`, relative to the exported directory."""
    # A stage with helpers has its own import root, and a file name that no import can refer to.
    prefix = f"{stage.id}/stage-" if stage.modules else ""
    return f"stages/{prefix}{stage.id}{get_engine(stage.engine).suffix}"


def _write_stage(stage: Stage, directory: Path) -> dict[str, Any]:
    """Write the code file and helper modules of `stage`, and return its manifest entry."""
    engine = get_engine(stage.engine)
    code_path = get_stage_path(stage)
    module_files = {f"stages/{stage.id}/{path}": code for path, code in stage.modules.items()}
    for path, code in {code_path: stage.code, **module_files}.items():
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_text(code, encoding="utf-8")
    entry: dict[str, Any] = {"id": stage.id, "inputs": list(stage.inputs), "code": code_path}
    if engine.language == "sql":
        entry["engine"] = engine.name
    if stage.contract:
        entry["contract"] = stage.contract.model_dump(mode="json", exclude_defaults=True)
    return entry
