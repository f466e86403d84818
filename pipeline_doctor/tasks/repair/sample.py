"""The input of fault selection: a fault-free pipeline with its data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd
import pyarrow as pa

from pipeline_doctor.engines.columns import deserialize_frame
from pipeline_doctor.graders.assessment import VISIBLE_BATCH
from pipeline_doctor.pipelines.model import Batch, Pipeline
from pipeline_doctor.sandbox.graph import SourceNode
from pipeline_doctor.tasks.evidence.model import Evidence, RuleEvidence


@dataclass(frozen=True, kw_only=True)
class PipelineSample:
    pipeline: Pipeline
    """Has no faults, and its parameters are substituted."""
    batches: Sequence[Mapping[str, SourceNode]]
    """The sources of the visible batch, then of each hidden batch."""
    evidence: Evidence = field(default_factory=RuleEvidence)
    open_ended_columns: Mapping[str, set[str]] = field(default_factory=dict)
    """By source, the text columns that are not categorical even if a batch has few distinct values."""
    required_outputs: frozenset[str] | None = None
    """A valid fault must change one of these published tables. None means any published table."""
    healthy_tables: Sequence[Mapping[str, pa.Table]] = ()
    """Every stage's output on each batch, if the provider has already run and checked the pipeline."""
    frame_cache: dict[SourceNode, pd.DataFrame] = field(default_factory=dict, repr=False)
    """Sources as DataFrames. A provider that generates DataFrames fills it, to avoid deserializing them."""

    def get_frame(self, batch_index: int, source_name: str) -> pd.DataFrame:
        source = self.batches[batch_index][source_name]
        if source not in self.frame_cache:
            self.frame_cache[source] = deserialize_frame(source.data)
        return self.frame_cache[source]

    @property
    def visible_frames(self) -> Batch:
        return {name: self.get_frame(VISIBLE_BATCH, name) for name in self.batches[VISIBLE_BATCH]}
