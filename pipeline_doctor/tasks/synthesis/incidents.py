"""Drift: software releases on the devices that record events, their notices, and the tables that prove their effect.

Every notice is sampled in the same way, and only then are some made real. An install log scopes each release row by
row, with rollbacks and an unaffected hardware model. A control table holds the true values.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

import numpy as np

from pipeline_doctor.faults.registry import FaultFamily
from pipeline_doctor.tasks.synthesis.algebra.expressions import Call, Column, Expression, walk_expression
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame, concatenate_frames, count_rows, take_rows
from pipeline_doctor.tasks.synthesis.algebra.functions import SECONDS_PER_DAY, select_case
from pipeline_doctor.tasks.synthesis.algebra.interpreter import Interpreter
from pipeline_doctor.tasks.synthesis.algebra.steps import (
    AsOf,
    Deduplicate,
    Derive,
    Filter,
    Join,
    SortKey,
    Step,
    Window,
    get_read_names,
    list_expressions,
)
from pipeline_doctor.tasks.synthesis.domain_sources import create_key_column
from pipeline_doctor.tasks.synthesis.domains import Event
from pipeline_doctor.tasks.synthesis.drift_kinds import DRIFT_KINDS, DriftKind
from pipeline_doctor.tasks.synthesis.plan import Phase, Plan, Rule, RuleTemplate, StagePlan
from pipeline_doctor.tasks.synthesis.rendering.stage_spec import reserve_name
from pipeline_doctor.tasks.synthesis.sources import DataContext, SourceSpec

DEVICE_COUNT = 9
RELEASE = Column("software_release", "text", description="The release that it ran from then on.")
MODEL = Column("hardware_model", "text", description="Its hardware model.")
FIRST_SEEN = Column("first_seen_at", "timestamp", description="When it first reported that release, in UTC.")
RETRY_KIND_ID = "retries_under_new_ids"
RETRY_FAMILY: FaultFamily = "deduplication"
DRIFT_FAMILIES = frozenset([RETRY_FAMILY, *(kind.family for kind in DRIFT_KINDS)])
NOTICE_TEMPLATES = (
    "Release {release} of {software} changes {topic}. Its rollout began around {date}.",
    "From about {date}, {devices} are being moved to release {release} of {software}, which rewrites {topic}.",
    "The vendor's notes for release {release} of {software} mention {topic}. No action is said to be needed.",
    "Operations began installing release {release} of {software} near {date}. It includes changes to {topic}.",
)


@dataclass(frozen=True, kw_only=True)
class Release:
    name: str
    kind: DriftKind | None
    """None for retried submissions, which add rows."""
    column: Column
    magnitude: Any
    unaffected_model: str | None
    notice: str

    @property
    def family(self) -> FaultFamily:
        return self.kind.family if self.kind else RETRY_FAMILY


class EventTelemetry:
    """Adds devices and releases to one event's source in `plan`."""

    def __init__(self, plan: Plan, event: Event, release_count: int, random: Random, families: Collection[str]) -> None:
        self._plan = plan
        self._event = event
        self._source = plan.sources[event.table]
        stages = [stage for stage in plan.stages if stage.entity is event]
        ingesting = [stage for stage in stages if stage.rules[0].phase == Phase.INGEST]
        self.stage: StagePlan = ingesting[-1] if ingesting else stages[0]
        """The stage that may read the install log: the first in which each event is one row."""
        self.rule_count = sum(rule.phase == Phase.INGEST for rule in self.stage.rules)
        """The rules of `stage` after which its rows agree with the control table."""
        self._rules = [rule for stage in stages for rule in stage.rules]
        schemas = plan.infer_schemas()
        column_names = {name for table in (event.table, *(stage.id for stage in stages)) for name in schemas[table]}
        self._key = create_key_column(event)
        self._device = create_key_column(plan.domain.device)
        self._sync_time = Column(
            next(name for name in ("synced_at", "uploaded_at", "server_time") if name not in column_names),
            "timestamp",
            description="When the server first received it, by the server's clock, in UTC.",
        )
        table_names = {*plan.sources, *(stage.id for stage in plan.stages)}
        self.log_name = reserve_name(f"{event.name}_{plan.domain.device.name}_installs", table_names)
        self.control_name = reserve_name(event.control_table, table_names)
        major, minor = random.randint(2, 9), random.randint(0, 3)
        self._release_names = [f"v{major}.{minor + index}" for index in range(release_count + 1)]
        self.releases = [self._sample_release(index, random, families) for index in range(1, release_count + 1)]
        self.real_release: Release | None = None
        self._add_sources()

    @property
    def control_columns(self) -> list[Column]:
        return list({column.name: column for column in (self._key, *(item.column for item in self.releases))}.values())

    def describe_control_table(self) -> str:
        event, device = self._event, self._plan.domain.device
        return (
            f"`{self.control_name}` comes from {event.control_system}, independently of the {device.plural}. It has "
            f"the true values of every real {event.noun}, and no deleted, voided or superseded row. Two real "
            f"{event.plural} can differ only in their id. Stages cannot read it. Where the current version of a row of "
            f"`{event.table}` disagrees with it, the pipeline must correct that row before other rules use it, in "
            f"every batch. A row was recorded by the release in its {device.noun}'s latest row of `{self.log_name}` "
            f"whose {FIRST_SEEN} is not after its {self._sync_time}. Stage `{self.stage.id}` may read that log."
        )

    def inject_drift(self, release: Release) -> Rule:
        """Corrupt the deliveries of `release`, and add to the plan the rule that undoes it."""
        self.real_release = release
        magnitudes = release.kind.list_magnitudes(release.column, self._source.columns) if release.kind else [None]
        options: dict[str, Sequence[Any]] = {
            "magnitude": magnitudes,
            "unaffected_model": [None, *self._plan.domain.device.models],
            "follows_rollbacks": [True, False],
        }
        values = {
            "magnitude": release.magnitude,
            "unaffected_model": release.unaffected_model,
            "follows_rollbacks": True,
        }
        template = RuleTemplate(
            title=f"Correct the rows of release {release.name}",
            label="corrected",
            options=options,
            build=self._build_correction,
            describe=list,
        )
        operator_id = release.kind.id if release.kind else RETRY_KIND_ID
        rule = Rule(
            operator_id=operator_id, family=release.family, phase=Phase.INGEST, template=template, values=values
        )
        self.stage.rules.insert(self.rule_count, rule)
        self.rule_count += 1
        return rule

    def _sample_release(self, index: int, random: Random, families: Collection[str]) -> Release:
        columns, device, event = self._source.columns, self._plan.domain.device, self._event
        steps = [step for rule in self._rules for step in rule.steps]
        ingested = get_read_names(step for rule in self._rules if rule.phase == Phase.INGEST for step in rule.steps)
        usable = [
            columns[name]
            for name in sorted(get_read_names(steps) & columns.keys() - ingested)
            if (event.table, name) not in self._plan.claimed_columns and not columns[name].nullable
        ]
        sensitive = _find_boundary_columns(steps)
        candidates: dict[DriftKind | None, list[Column]] = {
            kind: matching
            for kind in DRIFT_KINDS
            if (
                matching := [
                    column
                    for column in usable
                    if column.role in kind.roles
                    and (kind.is_exact or column.name not in sensitive)
                    and kind.list_magnitudes(column, {item.name: item for item in usable})
                ]
            )
        }
        candidates[None] = [self._key]
        preferred = [kind for kind in candidates if (kind.family if kind else RETRY_FAMILY) in families]
        kind = random.choice(preferred or list(candidates))
        column = random.choice(candidates[kind])
        name = self._release_names[index]
        notice = random.choice(NOTICE_TEMPLATES).format(
            release=name,
            software=f"the {event.noun} module of {device.software}",
            devices=device.plural,
            topic=f"how `{event.table}.{column.name}` is recorded" if kind else f"how {event.plural} are uploaded",
            date=self._plan.period.format_date(self._get_rollout_day(index)),
        )
        return Release(
            name=name,
            kind=kind,
            column=column,
            magnitude=random.choice(kind.list_magnitudes(column, {item.name: item for item in usable}))
            if kind
            else None,
            unaffected_model=random.choice([None, *device.models]),
            notice=notice,
        )

    def _get_rollout_day(self, release_index: int) -> int:
        return release_index * self._plan.period.day_count // len(self._release_names)

    def _add_sources(self) -> None:
        source = self._source
        source.columns |= {self._device.name: self._device, self._sync_time.name: self._sync_time}
        source.adjustments += [self._assign_releases, self._apply_real_changes]
        if any(release.kind is None for release in self.releases):
            source.adjustments.append(self._plant_real_repeats)
        source.delivery_transforms.append(self._corrupt_delivery)
        self._plan.sources[self.log_name] = SourceSpec(
            name=self.log_name,
            description=f"Each change of release on each {self._plan.domain.device.noun}, rollbacks included.",
            columns={column.name: column for column in (self._device, MODEL, RELEASE, FIRST_SEEN)},
            create_rows=self._create_install_log,
        )
        self.stage.unused_inputs.append(self.log_name)

    def _plant_real_repeats(self, data: DataContext, frame: Frame) -> Frame:
        """Make some events exact repeats of the one before. They look like retries, but are real."""
        rows = 2 * np.flatnonzero(data.select_rows(count_rows(frame) // 2, 0.1)) + 1
        if (release := self.real_release) and release.kind is None:
            rows = rows[~_compute_scope_mask(data, frame, release)[rows - 1]]
        for name in (*self._source.all_columns, self._device.name, self._sync_time.name, RELEASE.name, MODEL.name):
            frame[name][rows] = frame[name][rows - 1]
        return frame

    def _assign_releases(self, data: DataContext, frame: Frame) -> Frame:
        row_count, period = count_rows(frame), data.period
        devices = data.choose_values(range(DEVICE_COUNT), row_count).astype(int)
        sync_times = frame[self._event.timestamp] + data.rng.integers(2, 90, row_count)
        days = (sync_times - period.start) / SECONDS_PER_DAY
        spacing = self._get_rollout_day(1)
        releases = np.zeros(row_count, int)
        for index in range(1, 1 if data.batch.precedes_releases else len(self._release_names)):
            starts = self._get_rollout_day(index) + spacing * data.rng.uniform(0, 0.2, DEVICE_COUNT)
            releases[days >= starts[devices]] = index
            rolls_back = devices // 3 == data.rng.integers(3)  # One device of each model.
            releases[rolls_back & (days >= starts[devices] + spacing * data.rng.uniform(0.3, 0.5))] = 0
        frame[self._device.name] = data.create_identifiers(DEVICE_COUNT)[devices]
        frame[self._sync_time.name] = sync_times
        frame[RELEASE.name] = data.texts.encode_all(self._release_names)[releases]
        frame[MODEL.name] = data.texts.encode_all(self._plan.domain.device.models)[devices % 3]
        return frame

    def _create_install_log(self, data: DataContext) -> Frame:
        events = data.get_rows(self._event.table)
        columns = {name: events[name] for name in (self._device.name, MODEL.name, RELEASE.name)}
        columns[FIRST_SEEN.name] = events[self._sync_time.name]
        ordered = take_rows(columns, np.lexsort([columns[FIRST_SEEN.name], columns[self._device.name]]))
        is_new_device = np.diff(ordered[self._device.name], prepend=-1) != 0
        return take_rows(ordered, is_new_device | (np.diff(ordered[RELEASE.name], prepend=-1) != 0))

    def _apply_real_changes(self, data: DataContext, frame: Frame) -> Frame:
        """Give decoys the look of drift, by changing the true values in their scope."""
        for release in self.releases:
            if release is not self.real_release and release.kind and release.kind.can_be_real:
                frame = self._change_values(data, frame, release, decimals=2)
        return frame

    def _corrupt_delivery(self, data: DataContext, frame: Frame) -> Frame:
        if (release := self.real_release) is None:
            return frame
        if release.kind:
            return self._change_values(data, frame, release, decimals=6)
        retries = take_rows(frame, _compute_scope_mask(data, frame, release) & (frame[self._key.name] % 3 == 0))
        retries[self._key.name] += 1
        return concatenate_frames(frame, retries)

    def _change_values(self, data: DataContext, frame: Frame, release: Release, *, decimals: int) -> Frame:
        assert release.kind
        column = release.column
        changed = release.kind.corrupt(column, release.magnitude, self._source.columns)
        step = Derive(
            column, select_case((_build_scope(release.name, release.unaffected_model), changed), default=column)
        )
        values = Interpreter(data.texts).run_steps(frame, [step], data.get_rows)[column.name]
        return frame | {column.name: values.round(decimals)}

    def _build_correction(self, magnitude: Any, unaffected_model: str | None, follows_rollbacks: bool) -> list[Step]:
        release, columns = self.real_release, self._source.columns
        assert release
        scope = _build_scope(release.name, unaffected_model)
        join = Join(
            self.log_name,
            [self._device],
            [replace(RELEASE, temporary=True), replace(MODEL, temporary=True)],
            steps=[] if follows_rollbacks else [Filter(RELEASE.differs_from(self._release_names[0]))],
            as_of=AsOf(self._sync_time, FIRST_SEEN),
            alias="installs",
        )
        if release.kind:
            restored = release.kind.restore(release.column, magnitude, columns)
            return [join, Derive(release.column, select_case((scope, restored), default=release.column))]
        references = [
            column for column in columns.values() if column.type == "identifier" and column.name != self._key.name
        ]
        attempt = Column("upload_attempt", "integer", temporary=True)
        is_retry = Column("is_upload_retry", "integer", temporary=True)
        return [
            join,
            Window(attempt, "row_number", partition=[*references, self._sync_time], order=[SortKey(self._key)]),
            Derive(is_retry, scope & attempt.differs_from(1)),
            Filter(is_retry.equals(0)),
        ]


def _compute_scope_mask(data: DataContext, frame: Frame, release: Release) -> np.ndarray:
    step = Derive(Column("in_scope", "integer"), _build_scope(release.name, release.unaffected_model))
    return Interpreter(data.texts).run_steps(frame, [step], data.get_rows)["in_scope"] == 1


def _build_scope(release_name: str, unaffected_model: str | None) -> Expression:
    scope = RELEASE.equals(release_name)
    return scope & MODEL.differs_from(unaffected_model) if unaffected_model else scope


def _find_boundary_columns(steps: Sequence[Step]) -> set[str]:
    """The columns that are compared, sorted or floored, where the smallest error can change a result."""
    names = {key.column.name for step in steps if isinstance(step, Window | Deduplicate) for key in step.order}
    for node in (node for step in steps for root in list_expressions(step) for node in walk_expression(root)):
        if isinstance(node, Call) and node.type in ("boolean", "integer"):
            names.update(item.name for item in walk_expression(node) if isinstance(item, Column))
    return names
