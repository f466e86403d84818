"""The typed plan from which a task's code, documents, data, faults and rivals are all derived."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import cached_property
from typing import Any

from pipeline_doctor.faults.registry import FaultFamily
from pipeline_doctor.tasks.synthesis.algebra.steps import (
    Schema,
    Step,
    apply_to_schema,
    drop_temporary,
    list_other_inputs,
)
from pipeline_doctor.tasks.synthesis.domains import Domain, Entity
from pipeline_doctor.tasks.synthesis.rendering import RENDERERS
from pipeline_doctor.tasks.synthesis.rendering.stage_spec import CodeSection, StageSpec, Style
from pipeline_doctor.tasks.synthesis.sources import Period, SourceSpec

type Variant = Mapping[Rule, Sequence[Step]]
"""A version of the pipeline, as the steps that replace some rules' own."""


class Phase(IntEnum):
    """Along any path, rules come in this order, except that those from `JOIN` to `CLASSIFY` may interleave."""

    INGEST = auto()
    """Settles which delivered rows exist: revisions, deletes, repeated deliveries."""
    CLEAN = auto()
    """Restores the true value of a column."""
    FILTER = auto()
    JOIN = auto()
    """Adds columns of the shared dimensions."""
    ENRICH = auto()
    PRICE = auto()
    SEQUENCE = auto()
    """Depends on other rows of the same table."""
    CLASSIFY = auto()
    REPORT = auto()
    """Changes the grain."""
    POST = auto()
    """Works on a report."""


@dataclass(frozen=True, kw_only=True)
class RuleTemplate:
    """A business rule bound to columns, with its options still open.

    `build` and `describe` take one keyword argument for each option. Every combination of options must be a rule that
    a business could have, and must read the same tables and write the same columns.
    """

    title: str
    """An imperative phrase of two to five words, for comments and function names. It must not reveal an option."""
    label: str
    """A participle or adjective for the resulting rows, such as `capped`."""
    build: Callable[..., Sequence[Step]]
    describe: Callable[..., Sequence[str]]
    """Alternative wordings. Each must determine the result completely: boundaries, ties and nulls included."""
    options: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    table_name: str = ""
    """Of a report."""
    grain: Sequence[str] = ()
    """The columns that identify a row afterwards, where a join multiplies rows."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Rule:
    operator_id: str
    family: FaultFamily
    phase: Phase
    template: RuleTemplate
    values: Mapping[str, Any]
    sentence: str = ""
    is_inferable: bool = False
    """If it is missing from both code and documents, a reference run's rows reveal it."""

    @cached_property
    def steps(self) -> Sequence[Step]:
        return self.template.build(**self.values)

    @cached_property
    def option_rivals(self) -> list[Sequence[Step]]:
        """The rule with one option changed."""
        return [
            self.template.build(**{**self.values, name: choice})
            for name, choices in self.template.options.items()
            for choice in choices
            if choice != self.values[name]
        ]


@dataclass(kw_only=True, eq=False)
class StagePlan:
    id: str
    engine: str
    style: Style
    entity: Entity
    main_input: str
    rules: list[Rule]
    grain: tuple[str, ...]
    is_published: bool = False
    unused_inputs: list[str] = field(default_factory=list)
    """Tables that the stage may read although its rules do not."""

    @property
    def inputs(self) -> tuple[str, ...]:
        others = list_other_inputs(step for rule in self.rules for step in rule.steps)
        return tuple(dict.fromkeys([self.main_input, *others, *self.unused_inputs]))

    @property
    def is_report(self) -> bool:
        return any(rule.phase >= Phase.REPORT for rule in self.rules)

    def list_steps(self, variant: Variant) -> list[Step]:
        return [step for rule in self.rules for step in variant.get(rule, rule.steps)]


@dataclass(kw_only=True)
class Plan:
    domain: Domain
    period: Period
    sources: dict[str, SourceSpec]
    """Every source that data is generated for. Stages read only some."""
    stages: list[StagePlan] = field(default_factory=list)
    claimed_columns: set[tuple[str, str]] = field(default_factory=set)
    """Source and column names whose delivered values differ from the true ones."""

    def iterate_rules(self) -> Iterator[tuple[StagePlan, Rule]]:
        return ((stage, rule) for stage in self.stages for rule in stage.rules)

    def infer_schemas(self) -> dict[str, Schema]:
        """Of every source and stage."""
        schemas = {}
        for name, source in self.sources.items():
            schemas[name] = source.columns
            if source.partition:
                schemas[source.partition[0]] = source.columns
        for stage in self.stages:
            schemas[stage.id] = drop_temporary(apply_to_schema(schemas[stage.main_input], stage.list_steps({})))
        return schemas

    def get_structure(self) -> tuple[Any, ...]:
        """The plan without its names, constants, engines and styles: the operators on each path from a source."""
        paths: dict[str, tuple[str, ...]] = {}
        for stage in self.stages:
            operator_ids = (rule.operator_id for rule in stage.rules if rule.sentence)
            paths[stage.id] = (*paths.get(stage.main_input, ()), *operator_ids)
        return tuple(sorted(paths[stage.id] for stage in self.stages if stage.is_published))


def render_stage(stage: StagePlan, schemas: Mapping[str, Schema], variant: Variant) -> str:
    sections = [
        CodeSection(rule.template.title, rule.template.label, steps)
        for rule in stage.rules
        if (steps := variant.get(rule, rule.steps))
    ]
    spec = StageSpec(
        main_input=stage.main_input,
        sections=sections,
        schemas={name: schemas[name] for name in stage.inputs},
        variable="report" if stage.is_report else stage.entity.table,
        style=stage.style,
    )
    return RENDERERS[stage.engine](spec)
