"""One attempt at a synthesised task: a plan with its drift, its batches, and their interpreted outputs."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from random import Random

import pyarrow as pa

from pipeline_doctor.sandbox.graph import SourceNode, create_source_node
from pipeline_doctor.tasks.errors import CandidateRejectedError
from pipeline_doctor.tasks.evidence.model import Evidence, ReferenceEvidence, RuleEvidence, TotalsEvidence
from pipeline_doctor.tasks.repair.sample import PipelineSample
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame, TextPool
from pipeline_doctor.tasks.synthesis.documents import build_pipeline
from pipeline_doctor.tasks.synthesis.domains import Event, load_domains
from pipeline_doctor.tasks.synthesis.evaluation import PlanEvaluation
from pipeline_doctor.tasks.synthesis.incidents import DRIFT_FAMILIES, EventTelemetry
from pipeline_doctor.tasks.synthesis.plan import Plan, Rule, Variant
from pipeline_doctor.tasks.synthesis.planner import PlanSettings, sample_plan
from pipeline_doctor.tasks.synthesis.sources import BatchGenerator
from pipeline_doctor.tasks.task import HIDDEN_BATCH_COUNT
from pipeline_doctor.tasks.tiers import EvidenceKind, TierConfig, get_bounds

type RandomStreams = Callable[[str], Random]
"""Gives a random stream for each purpose, so that a change to one purpose leaves the others."""

MAX_RELEASES_PER_EVENT = 4
MAX_CHECKED_ROW_COUNT = 5_000
"""Larger batches hold the same share of every case, so their rivals are tried on batches of this size."""


def sample_tier_plan(split: str, tier: TierConfig, random: Random) -> Plan:
    domain = random.choice([domain for domain in load_domains().values() if domain.split == split])
    settings = PlanSettings(
        stage_count=random.randint(*get_bounds(tier.stage_count)),
        engines=tier.engines,
        max_rules_per_stage=tier.max_rules_per_stage,
        spare_column_count=0 if tier.max_prompt_length else 2,
        preferred_families=tier.fault_families,
    )
    return sample_plan(domain, settings, random)


class Candidate:
    def __init__(
        self,
        plan: Plan,
        tier: TierConfig,
        streams: RandomStreams,
        *,
        evidence_kind: EvidenceKind,
        drift_count: int,
        row_count: int,
    ) -> None:
        self.plan = plan
        self.evidence_kind = evidence_kind
        self.telemetries = _add_telemetry(plan, tier, streams("notices"))
        self.drift_rules = _inject_drift(self.telemetries, tier, streams("drift"), drift_count)
        """The rules that undo the drift. They are part of the plan, and missing from the task's code."""
        self.schemas = plan.infer_schemas()
        self.pipeline = build_pipeline(plan, self.schemas, brief=tier.max_prompt_length is not None)
        self._texts = TextPool()
        self._row_count = row_count
        random = streams("data")
        self._seeds = [random.getrandbits(64) for _ in range(HIDDEN_BATCH_COUNT + 2)]

    @cached_property
    def checked_batches(self) -> list[PlanEvaluation]:
        """The visible batch, then the hidden ones, as rivals are tried on them."""
        row_count = min(self._row_count, MAX_CHECKED_ROW_COUNT)
        return [self._evaluate_batch(index, row_count) for index in range(HIDDEN_BATCH_COUNT + 1)]

    @cached_property
    def _reference_run(self) -> PlanEvaluation:
        return self._evaluate_batch(HIDDEN_BATCH_COUNT + 1, min(self._row_count, MAX_CHECKED_ROW_COUNT))

    @cached_property
    def visible_batch(self) -> PlanEvaluation:
        is_checked = self._row_count <= MAX_CHECKED_ROW_COUNT
        return self.checked_batches[0] if is_checked else self._evaluate_batch(0, self._row_count)

    def create_sample(self) -> PipelineSample:
        frames: Iterable[Mapping[str, Frame]] = (batch.frames for batch in self.checked_batches)
        if self._row_count > MAX_CHECKED_ROW_COUNT:
            frames = (self._generate_sources(index, self._row_count) for index in range(HIDDEN_BATCH_COUNT + 1))
        return PipelineSample(
            pipeline=self.pipeline,
            batches=[self._create_source_nodes(batch) for batch in frames],
            open_ended_columns={
                name: {column.name for column in self.schemas[name].values() if column.type != "text"}
                for name in self.pipeline.sources
            },
        )

    @cached_property
    def evidence(self) -> Evidence:
        tables = {
            telemetry.control_name: create_source_node(
                self._texts.to_arrow(
                    self.visible_batch.run_first_rules(telemetry.stage, telemetry.rule_count), telemetry.control_columns
                )
            )
            for telemetry in self.telemetries
        }
        descriptions = "\n".join(telemetry.describe_control_table() for telemetry in self.telemetries)
        documents = {"Control tables": descriptions} if descriptions else {}
        if self.evidence_kind == "rules":
            return RuleEvidence(tables=tables, documents=documents)
        frames = self._reference_run.frames
        return (ReferenceEvidence if self.evidence_kind == "reference" else TotalsEvidence)(
            tables=tables,
            documents=documents,
            sources=self._create_source_nodes(frames),
            published_tables={name: self.convert_frame(name, frames[name]) for name in self.pipeline.outputs},
        )

    def fails_hidden_grading(self, variant: Variant) -> bool:
        return any(batch.changes_outputs(variant) for batch in self.checked_batches[1:])

    def changes_visible_outputs(self, variant: Variant) -> bool:
        return self.checked_batches[0].changes_outputs(variant)

    def contradicts_reference_run(self, variant: Variant) -> bool:
        evidence = self.evidence
        return isinstance(evidence, ReferenceEvidence) and any(
            self.evidence_kind == "reference"
            or evidence.contradicts_table(self.convert_frame(name, frame), evidence.published_tables[name])
            for name, frame in self._reference_run.iterate_changed_outputs(variant)
        )

    def convert_frame(self, table_name: str, frame: Frame) -> pa.Table:
        return self._texts.to_arrow(frame, self.schemas[table_name].values())

    def _create_source_nodes(self, frames: Mapping[str, Frame]) -> dict[str, SourceNode]:
        return {name: create_source_node(self.convert_frame(name, frames[name])) for name in self.pipeline.sources}

    def _generate_sources(self, batch_index: int, row_count: int) -> dict[str, Frame]:
        generator = BatchGenerator(
            self.plan.sources,
            period=self.plan.period,
            texts=self._texts,
            seed=self._seeds[batch_index],
            row_count=row_count,
            precedes_releases=batch_index > HIDDEN_BATCH_COUNT,
        )
        return generator.deliver_sources()

    def _evaluate_batch(self, batch_index: int, row_count: int) -> PlanEvaluation:
        return PlanEvaluation(self.plan, self.schemas, self._generate_sources(batch_index, row_count), self._texts)


def _add_telemetry(plan: Plan, tier: TierConfig, random: Random) -> list[EventTelemetry]:
    """Spread the tier's notices over the plan's events. Their number does not depend on how many are real."""
    events = list(
        {stage.entity.name: stage.entity for stage in plan.stages if isinstance(stage.entity, Event)}.values()
    )
    notice_count = max(tier.notice_count, get_bounds(tier.drift_count)[1])
    events = events[:notice_count]
    counts = [min((notice_count + index) // len(events), MAX_RELEASES_PER_EVENT) for index in range(len(events))]
    return [
        EventTelemetry(plan, event, count, random, tier.fault_families)
        for event, count in zip(events, counts, strict=True)
    ]


def _inject_drift(telemetries: list[EventTelemetry], tier: TierConfig, random: Random, count: int) -> list[Rule]:
    rules = []
    for telemetry in random.sample(telemetries, min(count, len(telemetries))):
        releases = [item for item in telemetry.releases if item.family in (tier.fault_families or [item.family])]
        if releases:
            rules.append(telemetry.inject_drift(random.choice(releases)))
    if count and not rules and not DRIFT_FAMILIES.isdisjoint(tier.fault_families):
        raise CandidateRejectedError(f"no drift of fault_families {tier.fault_families!r} applies to the plan")
    return rules
