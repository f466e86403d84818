"""The in-memory model of a pipeline. `validation.validate_pipeline` checks it; `loader` builds it from a directory."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline_doctor.engines.registry import get_engine
from pipeline_doctor.errors import PipelineDoctorError
from pipeline_doctor.pipelines.manifest import MANIFEST_FILENAME, Contract, Link, Parameter, Source, TableDoc

if TYPE_CHECKING:
    import pandas as pd

type Batch = dict[str, pd.DataFrame]
"""One DataFrame for each source, by source name."""


def escape_unprintable(text: str, keep: str = "\n") -> str:
    """Replace each non-printable character that is not in `keep` with its escape sequence."""
    return "".join(char if char.isprintable() or char in keep else ascii(char)[1:-1] for char in text)


class PipelineError(PipelineDoctorError, ValueError):
    """A pipeline or one of its files is invalid. The message names the manifest entry and is safe to print."""

    def __init__(self, message: str) -> None:
        super().__init__(escape_unprintable(message))


@dataclass(frozen=True)
class Stage:
    """Code that computes the table `id` from the tables `inputs`. An unknown `engine` raises `UnknownEngineError`."""

    id: str
    engine: str
    inputs: tuple[str, ...]
    code: str
    contract: Contract | None = None
    rule_by_line: Mapping[int, str] | None = None
    """The rule that each 1-based line implements. Faults change only these lines, or any line if this is None."""
    as_of: datetime | None = None
    """The UTC time that the stage reads from the clock. None if the pipeline declares no `as_of`."""
    modules: Mapping[str, str] = field(default_factory=dict)
    """The source of each helper module that the code imports, by its path relative to the import root."""

    def __post_init__(self) -> None:
        get_engine(self.engine)


@dataclass(frozen=True, kw_only=True)
class Pipeline:
    """Sources, the stages that transform them, and the stages whose tables are published."""

    name: str
    description: str = ""
    sources: Mapping[str, Source]
    stages: tuple[Stage, ...]
    """In execution order, once validated."""
    outputs: Mapping[str, TableDoc]
    rules: Mapping[str, str] = field(default_factory=dict)
    parameters: Mapping[str, list[Parameter]] = field(default_factory=dict)
    held_out: bool = False
    as_of: datetime | None = None
    """The UTC time at which the pipeline runs. `validate_pipeline` copies it to every stage."""
    incident: Mapping[str, str] = field(default_factory=dict)
    """By stage id, the code before a fix. If it is not empty, tasks have these faults instead of injected ones."""
    split_by: list[str] | Mapping[str, list[str]] | None = None
    """The columns that partition the data: one list for all sources that have them, or a list for each source."""
    batches: tuple[Mapping[str, Source], ...] = ()
    """Additional batches, each with an entry for every source."""
    links: tuple[Link, ...] = ()
    """Declared foreign keys between sources."""
    holdout: float | None = None
    """The fraction of the data that only hidden batches use."""
    allow_columns: tuple[str, ...] = ()
    """Columns, as `source.column` or `source.*`, whose values an agent may see even if no stage reads them."""
    mask_columns: tuple[str, ...] = ()
    """Columns, as `source.column` or `source.*`, whose values tasks replace with pseudonyms."""
    ticket: str = ""
    """What is wrong with the pipeline now, for `repair`."""
    expected_paths: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By key of `batches_by_entry`, then by published table: the file with the known-good table."""
    directory: Path | None = None
    """The directory that file paths are relative to. None for a pipeline built in memory."""
    stage_paths: Mapping[str, str] = field(default_factory=dict)
    """The code file of each stage, relative to `directory`."""

    @property
    def location(self) -> str:
        """The prefix of error messages: the manifest's path, or the name of a pipeline built in memory."""
        return f"pipeline {self.name!r}" if self.directory is None else str(self.directory / MANIFEST_FILENAME)

    @property
    def batches_by_entry(self) -> dict[str, Mapping[str, Source]]:
        """Every batch by its manifest entry: `sources`, then `batches.0`, `batches.1` and so on."""
        return {"sources": self.sources, **{f"batches.{index}": batch for index, batch in enumerate(self.batches)}}

    def require_directory(self) -> Path:
        """Return `directory`. Raise `PipelineError` if the pipeline was built in memory."""
        if self.directory is None:
            raise PipelineError(f"{self.location}: `directory` is None, so its files cannot be read")
        return self.directory

    def get_stage(self, stage_id: str) -> Stage:
        return next(stage for stage in self.stages if stage.id == stage_id)

    def find_consumers(self, table_name: str) -> list[Stage]:
        """Return the stages that have `table_name` among their inputs."""
        return [stage for stage in self.stages if table_name in stage.inputs]


def replace_stage_code(stages: Iterable[Stage], code: Mapping[str, str]) -> tuple[Stage, ...]:
    """Return `stages`, with new code for each stage whose id is a key of `code`."""
    return tuple(replace(stage, code=code[stage.id]) if stage.id in code else stage for stage in stages)


def find_upstream(stages: Sequence[Stage], table_names: Iterable[str]) -> set[str]:
    """Return `table_names` and their transitive inputs. `stages` must be in execution order."""
    reached = set(table_names)
    for stage in reversed(stages):
        if stage.id in reached:
            reached.update(stage.inputs)
    return reached


def find_downstream(stages: Iterable[Stage], table_names: Iterable[str]) -> set[str]:
    """Return `table_names` and their transitive consumers. `stages` must be in execution order."""
    reached = set(table_names)
    for stage in stages:
        if reached.intersection(stage.inputs):
            reached.add(stage.id)
    return reached
