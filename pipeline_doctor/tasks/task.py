"""The immutable description of a task, shared by all of its episodes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import pyarrow as pa

from pipeline_doctor.graders.assessment import Grader
from pipeline_doctor.graders.penalties import PenaltyConfig
from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.sandbox.graph import Node, SourceNode
from pipeline_doctor.sandbox.output_cache import StageOutputCache
from pipeline_doctor.sandbox.process import ResourceLimits
from pipeline_doctor.sandbox.runner import SandboxRunner
from pipeline_doctor.schemas import Feedback, Findings, TableSummary
from pipeline_doctor.tasks.evidence.documents import split_table_documents
from pipeline_doctor.tasks.evidence.model import Evidence, RuleEvidence

HIDDEN_BATCH_COUNT = 2
REPAIR_FAMILY = "repair"


class RunView(Protocol):
    """The part of a pipeline run on the visible batch that a monitor reads."""

    @property
    def runner(self) -> SandboxRunner: ...
    @property
    def sources(self) -> Mapping[str, SourceNode]: ...
    @property
    def table_nodes(self) -> Mapping[str, Node]: ...
    @property
    def database_node(self) -> Node | None: ...
    @property
    def table_summaries(self) -> Mapping[str, TableSummary]: ...


class FindingsMonitor(Protocol):
    """Reports the data quality of the current tables on the visible batch."""

    def compute_findings(self, run: RunView, previous: Findings) -> Findings: ...


@dataclass(frozen=True, kw_only=True)
class StreamingSource:
    """A source whose last rows arrive during the episode. Grading always uses `complete_source`."""

    source_name: str
    complete_source: SourceNode
    rows_per_arrival: int
    steps_per_arrival: int


@dataclass(frozen=True, kw_only=True)
class InjectedFault:
    """A fault, as reported in a grade."""

    kind: str
    family: str
    stage_id: str
    summary: str = ""
    """One sentence on what the fault is, for use after the episode has ended."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Task:
    id: str
    seed: int
    pipeline: str
    """The domain of a synthesised pipeline, or else the pipeline's name. Reports cluster tasks by it."""
    family: str = REPAIR_FAMILY
    """`REPAIR_FAMILY`, or the family of a scenario. Determines the available actions."""
    difficulty: str
    """The name of a tier."""
    feedback: Feedback
    """The default feedback mode."""
    max_steps: int
    ticket: str
    documents: Mapping[str, str]
    table_documents: Mapping[str, str] = field(default_factory=dict)
    """By source name or stage id, the part of `documents` about that table: its columns and its business rules."""
    stages: tuple[Stage, ...]
    outputs: tuple[str, ...]
    sources: Mapping[str, SourceNode]
    """The pipeline's sources in the visible batch."""
    evidence: Evidence = field(default_factory=RuleEvidence)
    limits: ResourceLimits
    grader: Grader
    expected_tables: Mapping[str, pa.Table]
    """The correct published tables for the visible batch."""
    faults: tuple[InjectedFault, ...]
    is_false_alarm: bool = False
    """The ticket is wrong and the pipeline is correct, so the solution is to finish without breaking it."""
    reference_actions: tuple[Mapping[str, Any], ...]
    """The reference repair, without `finish`."""
    size_bytes: int
    """Estimated memory use."""
    penalties: PenaltyConfig = field(default_factory=PenaltyConfig)
    monitor: FindingsMonitor | None = None
    stream: StreamingSource | None = None
    output_cache: StageOutputCache | None = None
    """Shares the outputs of unmodified stages, on any batch, between episodes."""

    @property
    def is_scenario(self) -> bool:
        """Whether the agent appends stages to correct tables, as opposed to repairing existing stages."""
        return self.family != REPAIR_FAMILY

    @property
    def visible_tables(self) -> dict[str, SourceNode]:
        """The input tables that the agent can inspect: the sources, then the evidence tables."""
        return {**self.sources, **self.evidence.tables}

    @cached_property
    def documents_by_table(self) -> Mapping[str, str]:
        """`table_documents` or, if that is empty, the description of each source and published table."""
        return self.table_documents or split_table_documents(self.documents, {*self.sources, *self.outputs})

    def build_solution(self, feedback: Feedback | None = None) -> list[dict[str, Any]]:
        """Return the reference actions, followed by `finish` if the episode would not otherwise end in `feedback`."""
        actions = [dict(action) for action in self.reference_actions]
        ends_when_solved = (feedback or self.feedback) == "live" and not self.is_false_alarm and self.stream is None
        return actions if ends_when_solved else [*actions, {"action_type": "finish"}]
