"""What an operator sees of the plan, and the changes that it may make to the sources."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random

from pipeline_doctor.errors import PipelineDoctorError
from pipeline_doctor.tasks.synthesis.algebra.expressions import Column, Role, ValueType
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame
from pipeline_doctor.tasks.synthesis.algebra.steps import Schema
from pipeline_doctor.tasks.synthesis.domains import Dimension, DimensionKind, Entity, Event
from pipeline_doctor.tasks.synthesis.plan import Plan
from pipeline_doctor.tasks.synthesis.sources import ColumnGenerator, DataContext, RowTransform, SourceSpec


class NotApplicableError(PipelineDoctorError):
    """The table does not meet an operator's preconditions."""


def require(condition: object) -> None:
    if not condition:
        raise NotApplicableError


@dataclass(frozen=True, kw_only=True)
class Table:
    """The state of a table between two rules."""

    name: str
    """The source or stage that the rows last came from."""
    entity: Entity
    """What a row of the original source is."""
    columns: Schema
    grain: tuple[str, ...]
    unused: frozenset[str] = frozenset()
    """Columns that a rule wrote and no later rule has used."""
    read: frozenset[str] = frozenset()
    operator_ids: tuple[str, ...] = ()
    groups: frozenset[str] = frozenset()


@dataclass(kw_only=True)
class OperatorContext:
    """Changes to the sources are deferred, and take effect only if the operator is accepted."""

    plan: Plan
    table: Table
    random: Random
    dimensions: Mapping[DimensionKind, Table]
    """Each dimension in its cleanest form."""
    written_names: set[str]
    """The columns that any rule on this source's rows has written."""
    deferred_changes: list[Callable[[], object]] = field(default_factory=list)
    _new_names: set[str] = field(default_factory=set)

    @property
    def event(self) -> Event:
        if not isinstance(self.table.entity, Event):
            raise NotApplicableError
        return self.table.entity

    @property
    def noun(self) -> str:
        return self.table.entity.noun

    @property
    def plural(self) -> str:
        return self.table.entity.plural

    @property
    def source(self) -> str:
        """The source that the rows descend from."""
        return self.table.entity.table

    @property
    def key(self) -> Column:
        return self.get_column(f"{self.table.entity.name}_id")

    @property
    def time(self) -> Column:
        return self.get_column(self.event.timestamp)

    @property
    def grain(self) -> list[Column]:
        return [self.table.columns[name] for name in self.table.grain]

    def get_column(self, name: str) -> Column:
        require(name in self.table.columns)
        return self.table.columns[name]

    def get_dimension(self, kind: DimensionKind) -> tuple[Dimension, Column]:
        """The dimension's nouns, and this table's reference to it."""
        dimension: Dimension = getattr(self.plan.domain, kind)
        return dimension, self.get_column(f"{dimension.name}_id")

    def list_columns(self, *roles: Role, exact: bool = False, nullable: bool = False) -> list[Column]:
        """The columns with one of `roles`, shuffled, unused ones first. Nullable ones need `nullable`."""
        columns = [
            column
            for column in self.table.columns.values()
            if column.role in roles
            and not column.temporary
            and (column.is_exact or not exact)
            and (nullable or not column.nullable)
        ]
        self.random.shuffle(columns)
        return sorted(columns, key=lambda column: column.name not in self.table.unused)

    def choose_column(
        self, *roles: Role, exact: bool = False, where: Callable[[Column], object] = lambda column: True
    ) -> Column:
        columns = [column for column in self.list_columns(*roles, exact=exact) if where(column)]
        require(columns)
        return columns[0]

    def choose_thresholds(self, column: Column, count: int = 3) -> list[float]:
        """Consecutive values to compare `column` with, as the choices of an option."""
        require(column.is_exact and len(column.thresholds) > 1)
        start = self.random.randint(0, max(len(column.thresholds) - count, 0))
        return list(column.thresholds[start : start + count])

    def choose_dates(self, count: int = 3) -> list[str]:
        """Nearby dates in the middle of the period, as the choices of an option."""
        start = self.random.randint(20, self.plan.period.day_count - 35)
        spacing = self.random.choice([1, 7])
        return [self.plan.period.format_date(start + index * spacing) for index in range(count)]

    def create_column(
        self,
        names: str | Sequence[str],
        value_type: ValueType,
        role: Role = "other",
        description: str = "",
        **attributes: object,
    ) -> Column:
        """A new column, under one of `names` that is free. With no `description` it is temporary."""
        taken = self.table.columns.keys() | self.plan.sources[self.source].columns.keys() | self._new_names
        free = [name for name in ([names] if isinstance(names, str) else names) if name not in taken]
        require(free)
        name = self.random.choice(free)
        self._new_names.add(name)
        return Column(name, value_type, role, description, temporary=not description, **attributes)  # type: ignore[arg-type]

    def add_source_column(self, column: Column, generate: ColumnGenerator) -> Column:
        """Add `column`, from `create_column`, to the true rows of the source. Not for operators on a report."""
        require(column.name not in self.written_names)
        source = self.plan.sources[self.source]
        column = replace(column, source=source.name)
        self.table = replace(self.table, columns=self.table.columns | {column.name: column})
        self.deferred_changes.append(lambda: source.columns.update({column.name: column}))
        self.deferred_changes.append(lambda: source.generators.update({column.name: generate}))
        return column

    def add_source(
        self, name: str, description: str, columns: Iterable[Column], create_rows: Callable[[DataContext], Frame]
    ) -> str:
        """Add a source table, and return its name."""
        require(name not in self.plan.sources and all(stage.id != name for stage in self.plan.stages))
        schema = {column.name: column for column in columns}
        source = SourceSpec(name=name, description=description, columns=schema, create_rows=create_rows)
        self.deferred_changes.append(lambda: self.plan.sources.update({name: source}))
        return name

    def add_partition(self, name: str, description: str) -> str:
        """Deliver the rows in which `PARTITION_COLUMN` is 1 as a second table. Only a source's first rule may."""
        require(not self.table.operator_ids and name not in self.plan.sources)
        self.deferred_changes.append(lambda: setattr(self.plan.sources[self.source], "partition", (name, description)))
        return name

    def adjust_true_rows(self, transform: RowTransform) -> None:
        """Plant cases, such as ties or exact gaps, by changing values. Keep the keys, and the order of timestamps."""
        self.deferred_changes.append(lambda: self.plan.sources[self.source].adjustments.append(transform))

    def alter_delivery(self, transform: RowTransform, description: str = "") -> None:
        """Change the delivered rows in a way that this rule undoes. `description` is added to the source's."""
        source = self.plan.sources[self.source]
        self.deferred_changes.append(lambda: source.delivery_transforms.append(transform))
        self.deferred_changes.append(
            lambda: setattr(source, "description", f"{source.description} {description}".strip())
        )

    def can_claim(self, column: Column) -> bool:
        is_claimed = (self.source, column.name) in self.plan.claimed_columns
        return column.source == self.source and not is_claimed and column.name not in self.table.read

    def claim_column(self, column: Column, delivered: Column) -> Column:
        """Declare that the source holds `delivered` in place of `column`, which this rule derives from it."""
        require(self.can_claim(column))
        source = self.plan.sources[self.source]
        delivered = replace(delivered, source="")

        def substitute(schema: Schema) -> Schema:
            columns = (delivered if name == column.name else other for name, other in schema.items())
            return {item.name: item for item in columns}

        self.table = replace(self.table, columns=substitute(self.table.columns))
        self.deferred_changes.append(lambda: setattr(source, "columns", substitute(source.columns)))
        self.deferred_changes.append(lambda: self.plan.claimed_columns.add((source.name, column.name)))
        return delivered
