"""Samples a plan: dimension stages, then for each event a trunk of stages and branches that end in reports."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random

from pipeline_doctor.tasks.synthesis.algebra.expressions import (
    TIME_TYPES,
    Call,
    Column,
    Constant,
    Expression,
    walk_expression,
)
from pipeline_doctor.tasks.synthesis.algebra.frames import parse_time
from pipeline_doctor.tasks.synthesis.algebra.functions import SECONDS_PER_DAY
from pipeline_doctor.tasks.synthesis.algebra.mutations import BOUNDARY_FUNCTIONS
from pipeline_doctor.tasks.synthesis.algebra.steps import (
    Aggregate,
    Filter,
    Step,
    apply_to_schema,
    drop_temporary,
    get_read_names,
    list_expressions,
    list_written_columns,
    walk_steps,
)
from pipeline_doctor.tasks.synthesis.domain_sources import DIMENSION_KINDS, build_dimension_source, build_event_source
from pipeline_doctor.tasks.synthesis.domains import DimensionKind, Domain, Entity, Event
from pipeline_doctor.tasks.synthesis.operators.context import NotApplicableError, OperatorContext, Table
from pipeline_doctor.tasks.synthesis.operators.registry import Operator, get_operators
from pipeline_doctor.tasks.synthesis.plan import Phase, Plan, Rule, StagePlan
from pipeline_doctor.tasks.synthesis.rendering.stage_spec import Style, reserve_name
from pipeline_doctor.tasks.synthesis.sources import Period

DIMENSION_PHASES = {Phase.INGEST: 1, Phase.CLEAN: 2}
TRUNK_PHASES = {Phase.INGEST: 2, Phase.CLEAN: 4, Phase.FILTER: 2, Phase.JOIN: 1, Phase.ENRICH: 2, Phase.PRICE: 3}
BRANCH_PHASES = {Phase.JOIN: 1, Phase.ENRICH: 3, Phase.PRICE: 2, Phase.SEQUENCE: 3, Phase.CLASSIFY: 2}
STAGE_NAME_PATTERNS = ("{table}_{label}", "{label}_{table}", "int_{table}_{label}")
HELD_OUT_SPLITS = {0: "validation", 1: "test"}
OPERATOR_PAIR_BUCKETS = 20
"""A pair of consecutive operators hashes to one bucket. The buckets in `HELD_OUT_SPLITS` are exclusive to a split."""
PREFERENCE_FACTOR = 6
AUTHOR_COUNT = 3
MIN_CONNECTED_STAGE_COUNT = 48
"""From this size, a plan has all four events and all three dimension stages, and must be one connected graph."""


class PlanningError(NotApplicableError):
    """No operator applies at some point of the sampled layout."""


@dataclass(frozen=True, kw_only=True)
class PlanSettings:
    stage_count: int
    engines: Sequence[str] = ("pandas", "sql")
    max_rules_per_stage: int = 3
    spare_column_count: int = 2
    """Columns that no rule reads, kept in each source."""
    preferred_families: Collection[str] = ()
    preferred_operators: Collection[str] = ()


def get_exclusive_split(first_operator_id: str, second_operator_id: str) -> str | None:
    """The only split in which the second operator may directly follow the first, if there is one."""
    return HELD_OUT_SPLITS.get(zlib.crc32(f"{first_operator_id} {second_operator_id}".encode()) % OPERATOR_PAIR_BUCKETS)


def sample_plan(domain: Domain, settings: PlanSettings, random: Random) -> Plan:
    """Raises `PlanningError` on a small share of draws."""
    month = random.randrange(2024 * 12, 2026 * 12 + 9)
    start, end = (parse_time(f"{index // 12}-{index % 12 + 1:02}") for index in (month, month + 3))
    sources = (build_dimension_source(domain, kind) for kind in DIMENSION_KINDS)
    plan = Plan(domain=domain, period=Period(start, end), sources={source.name: source for source in sources})
    _Planner(plan, settings, random).add_stages()
    if settings.stage_count >= MIN_CONNECTED_STAGE_COUNT and not _is_connected(plan):
        return sample_plan(domain, settings, random)
    _prune_source_columns(plan, settings.spare_column_count, random)
    _request_witnesses(plan)
    return plan


@dataclass
class _Planner:
    plan: Plan
    settings: PlanSettings
    random: Random
    dimensions: dict[DimensionKind, Table] = field(default_factory=dict)
    written_names: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def __post_init__(self) -> None:
        self.styles = [Style.sample(self.random) for _ in range(AUTHOR_COUNT)]
        self.name_pattern = self.random.choice(STAGE_NAME_PATTERNS)

    def add_stages(self) -> None:
        random, domain, stage_count = self.random, self.plan.domain, self.settings.stage_count
        self.dimensions = {kind: self._get_source_table(getattr(domain, kind)) for kind in DIMENSION_KINDS}
        dimension_count = min(random.randint(stage_count // 12, stage_count // 5), len(DIMENSION_KINDS))
        for kind in random.sample(DIMENSION_KINDS, dimension_count):
            phases = self._sample_phases(DIMENSION_PHASES, 1)
            self.dimensions[kind] = self._add_stage(self.dimensions[kind], phases[0])
        for stage in self.plan.stages:
            stage.is_published = True
        dimension_count = len(self.plan.stages)
        remaining = stage_count - dimension_count
        events = random.sample(domain.events, min(1 + remaining // 12, len(domain.events)))
        for index, event in enumerate(events):
            self._add_event(event, (remaining + index) // len(events), joins_dimension=dimension_count > 0)

    def _get_source_table(self, entity: Entity) -> Table:
        columns = dict(self.plan.sources[entity.table].columns)
        return Table(name=entity.table, entity=entity, columns=columns, grain=(f"{entity.name}_id",))

    def _add_event(self, event: Event, stage_count: int, *, joins_dimension: bool) -> None:
        random = self.random
        self.plan.sources[event.table] = build_event_source(self.plan.domain, event)
        trunk = self._get_source_table(event)
        final_count = len(self.plan.stages) + stage_count
        trunk_length = min(max(round(stage_count * random.uniform(0.3, 0.55)), 1), 5)
        required = [Phase.JOIN] * joins_dimension + [Phase.FILTER] * (self.settings.stage_count > 3)
        weights = TRUNK_PHASES if stage_count > 3 else TRUNK_PHASES | BRANCH_PHASES
        for phases in self._sample_phases(weights, trunk_length, required):
            trunk = self._add_stage(trunk, phases)
        if trunk.name == event.table:
            raise PlanningError(f"no operator applies to source {event.table!r}")
        trunk_stage = self.plan.stages[-1]
        unused = set(trunk.unused)
        trunk_stage.is_published = len(self.plan.stages) == final_count
        while remaining := final_count - len(self.plan.stages):
            unused &= self._add_branch(trunk, min(random.choice([1, 2, 2, 3, 3, 4]), remaining))
        trunk_stage.is_published |= bool(unused)

    def _add_branch(self, trunk: Table, length: int) -> frozenset[str]:
        """Returns the trunk's unused columns that reach no published table of this branch."""
        has_post_stage = length > 1 and self.random.random() < 0.3
        table = trunk
        for phases in self._sample_phases(BRANCH_PHASES, length - 1 - has_post_stage):
            table = self._add_stage(table, phases)
        detail_stage = self.plan.stages[-1]
        has_post_rule = self.settings.max_rules_per_stage > 1 and not has_post_stage and self.random.random() < 0.3
        report = self._add_stage(table, [Phase.REPORT, *[Phase.POST] * has_post_rule])
        unused = table.unused - _get_used_names(self.plan.stages[-1].rules[0].steps)
        if has_post_stage:
            self._add_stage(report, [Phase.POST])
        self.plan.stages[-1].is_published = True
        if unused - trunk.unused:
            detail_stage.is_published = True
            return frozenset()
        return unused

    def _sample_phases(
        self, weights: Mapping[Phase, int], stage_count: int, required: Sequence[Phase] = ()
    ) -> list[list[Phase]]:
        """The phases of the rules of each of `stage_count` consecutive stages."""
        sizes = [self.random.randint(1, self.settings.max_rules_per_stage) for _ in range(stage_count)]
        phases = [*required, *self.random.choices(list(weights), list(weights.values()), k=sum(sizes))]
        ordered = iter(sorted(phases[: sum(sizes)]))
        return [[next(ordered) for _ in range(size)] for size in sizes]

    def _add_stage(self, table: Table, phases: Sequence[Phase]) -> Table:
        """Returns `table` itself, and adds no stage, if no operator applies."""
        engine = self.random.choice(self.settings.engines)
        main_input = table.name
        rules: list[Rule] = []
        for phase in phases:
            if found := self._bind_rule(table, phase, engine):
                rules.append(found[0])
                table = found[1]
            elif phase == Phase.REPORT:
                raise PlanningError(f"no report operator applies to {main_input!r}")
        if not rules:
            if not (found := self._bind_fallback_rule(table, phases[0], engine)):
                return table
            rules, table = [found[0]], found[1]
        stage = StagePlan(
            id=self._choose_stage_name(table, rules),
            engine=engine,
            style=self.random.choice(self.styles),
            entity=table.entity,
            main_input=main_input,
            rules=rules,
            grain=table.grain,
        )
        self.plan.stages.append(stage)
        columns = drop_temporary(table.columns)
        return replace(table, name=stage.id, columns=columns, unused=table.unused.intersection(columns))

    def _bind_fallback_rule(self, table: Table, failed_phase: Phase, engine: str) -> tuple[Rule, Table] | None:
        if failed_phase == Phase.POST:
            return None
        phases = (phase for phase in Phase if min(failed_phase, Phase.JOIN) <= phase < Phase.REPORT)
        return next(filter(None, (self._bind_rule(table, phase, engine) for phase in phases)), None)

    def _choose_stage_name(self, table: Table, rules: Sequence[Rule]) -> str:
        label = rules[-1].template.label
        if rules[0].phase == Phase.POST:
            name = f"{table.name}_{label}"
        else:
            pattern = (
                self.name_pattern
                if "_" not in label
                else self.name_pattern.replace("{label}_{table}", "{table}_{label}")
            )
            name = rules[0].template.table_name or pattern.format(table=table.entity.table, label=label)
        domain = self.plan.domain
        taken = {
            *self.plan.sources,
            *(stage.id for stage in self.plan.stages),
            *(event.table for event in domain.events),
        }
        alternatives = [name, f"{table.entity.name}_{name}" if table.entity.name not in name else name]
        alternatives += [f"{name}_by_{key.removesuffix('_id')}" for key in table.grain if rules[0].template.table_name]
        alternatives += [f"{name}_{rule.template.label}" for rule in rules[:-1]]
        alternatives.append(f"{table.name}_{label}")
        return reserve_name(
            next((item for item in alternatives if item not in taken and len(item) <= 60), name[:60]), taken
        )

    def _bind_rule(self, table: Table, phase: Phase, engine: str) -> tuple[Rule, Table] | None:
        if table.operator_ids and phase < min(get_operators()[table.operator_ids[-1]].phase, Phase.JOIN):
            return None
        for operator in self._order_operators(table, phase):
            context = OperatorContext(
                plan=self.plan,
                table=table,
                random=self.random,
                dimensions=self.dimensions,
                written_names=self.written_names[table.entity.table],
            )
            try:
                template = operator.bind(context)
            except NotApplicableError:
                continue
            values = {name: self.random.choice(choices) for name, choices in template.options.items()}
            rule = Rule(
                operator_id=operator.id,
                family=operator.family,
                phase=phase,
                template=template,
                values=values,
                sentence=self.random.choice(template.describe(**values)),
                is_inferable=operator.is_inferable,
            )
            if is_expressible(rule.steps, engine):
                for change in context.deferred_changes:
                    change()
                result = _advance_table(context.table, operator, rule)
                context.written_names.update(result.columns)
                return rule, result
        return None

    def _order_operators(self, table: Table, phase: Phase) -> list[Operator]:
        """The candidates, in weighted random order."""
        used_ids = Counter(rule.operator_id for _, rule in self.plan.iterate_rules())
        keys = {}
        for operator in get_operators().values():
            if operator.phase != phase or operator.group in table.groups:
                continue
            if not isinstance(table.entity, Event) and not operator.on_dimensions:
                continue
            split = get_exclusive_split(table.operator_ids[-1], operator.id) if table.operator_ids else None
            if split not in (None, self.plan.domain.split):
                continue
            preference = bool(split) + (operator.family in self.settings.preferred_families)
            preference += 4 * (operator.id in self.settings.preferred_operators)
            if phase > Phase.FILTER:  # Branches should differ, but every source needs cleaning and filtering.
                preference -= 2 * min(used_ids[operator.id], 20)
            keys[operator] = self.random.expovariate(operator.weight * PREFERENCE_FACTOR**preference)
        return sorted(keys, key=keys.__getitem__)


def _is_connected(plan: Plan) -> bool:
    components: list[set[str]] = []
    for stage in plan.stages:
        tables = {stage.id, *stage.inputs}
        touched = [component for component in components if component & tables]
        components = [component for component in components if component not in touched] + [tables.union(*touched)]
    return len(components) == 1


def _advance_table(table: Table, operator: Operator, rule: Rule) -> Table:
    columns = apply_to_schema(table.columns, rule.steps)
    for names in (get_read_names([step]) for step in rule.steps if isinstance(step, Filter)):
        if len(names) == 1 and (column := columns.get(min(names))) and column.role == "category":
            columns[column.name] = replace(column, role="other")  # Some of its `values` no longer occur.
    aggregates = [step for step in rule.steps if isinstance(step, Aggregate)]
    grain = [key.name for key in aggregates[-1].keys] if aggregates else table.grain
    written = {column.name for step in rule.steps for column in list_written_columns(step)}
    return replace(
        table,
        columns=columns,
        grain=tuple(rule.template.grain or grain),
        unused=(table.unused - _get_used_names(rule.steps) | written).intersection(columns),
        read=table.read | get_read_names(rule.steps),
        operator_ids=(*table.operator_ids, operator.id),
        groups=table.groups | {operator.group},
    )


def _get_used_names(steps: Sequence[Step]) -> set[str]:
    """The columns whose values the steps carry on. Comparing a decimal number loses most of its value."""

    def walk_values(expression: Expression, *, in_condition: bool) -> Iterator[str]:
        if isinstance(expression, Column) and not (in_condition and expression.type == "number"):
            yield expression.name
        elif isinstance(expression, Call):
            for argument in expression.arguments:
                yield from walk_values(argument, in_condition=in_condition or expression.type == "boolean")

    return {name for step in steps for root in list_expressions(step) for name in walk_values(root, in_condition=False)}


def is_expressible(steps: Sequence[Step], engine: str) -> bool:
    return all(getattr(call.function, engine) for call in _walk_calls(steps))


def _walk_calls(steps: Sequence[Step]) -> Iterator[Call]:
    roots = (root for step in walk_steps(steps) for root in list_expressions(step))
    return (node for root in roots for node in walk_expression(root) if isinstance(node, Call))


def _prune_source_columns(plan: Plan, spare_count: int, random: Random) -> None:
    """Remove from the domain's own sources all but `spare_count` of the columns that no rule or rival reads."""
    for entity in (*plan.domain.events, *(getattr(plan.domain, kind) for kind in DIMENSION_KINDS)):
        if source := plan.sources.get(entity.table):
            stages = [stage for stage in plan.stages if stage.entity is entity or not isinstance(entity, Event)]
            rules = [rule for stage in stages for rule in stage.rules]
            steps = list(
                walk_steps(step for rule in rules for steps in (rule.steps, *rule.option_rivals) for step in steps)
            )
            needed = get_read_names(steps) | {column.name for step in steps for column in list_written_columns(step)}
            needed.update(name for stage in stages for name in stage.grain)
            spare = [name for name in list(source.columns)[1:] if name not in needed]
            # A status that no rule reads would suggest that cancelled events are counted.
            optional = [name for name in spare if source.columns[name].role != "status"]
            kept = random.sample(optional, min(spare_count, len(optional)))
            source.columns = {
                name: column for name, column in source.columns.items() if name not in spare or name in kept
            }


def _request_witnesses(plan: Plan) -> None:
    """Have rows planted on and beside every constant that a source column is compared with."""
    for call in _walk_calls([step for _, rule in plan.iterate_rules() for step in rule.steps]):
        match call.arguments:
            case (Column() as column, Constant() as limit) if call.function in BOUNDARY_FUNCTIONS and column.source:
                value = parse_time(limit.value) if limit.type in TIME_TYPES else limit.value
                step = {"number": 0.01, "date": SECONDS_PER_DAY}.get(column.type, 1)
                if value > step:  # Values at or below zero would not be plausible.
                    plan.sources[column.source].witnesses.setdefault(column.name, {})[value] = step
