"""Renders steps as one SQLite query, merging consecutive steps into one SELECT where their meaning allows it."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import apsw

from pipeline_doctor.tasks.synthesis.algebra.expressions import OR, Call, Column, Constant, Expression
from pipeline_doctor.tasks.synthesis.algebra.functions import CASE
from pipeline_doctor.tasks.synthesis.algebra.steps import (
    Aggregate,
    Deduplicate,
    Derive,
    Filter,
    Join,
    SortKey,
    Step,
    Union,
    Window,
    apply_to_schema,
    drop_temporary,
    get_read_names,
)
from pipeline_doctor.tasks.synthesis.rendering.fragments import FRAME, LINE_WIDTH, Fragment, fill_template, indent_lines
from pipeline_doctor.tasks.synthesis.rendering.stage_spec import StageSpec, reserve_name

FUNCTION_NAMES = {"mean": "AVG", "first": "FIRST_VALUE"}
KEYWORD_OR_LITERAL = re.compile(r"'[^']*'|--.*|\b[A-Z][A-Z_]+\b")


@dataclass
class _Select:
    source: str
    """A table name, or a parenthesised subquery."""
    alias: str
    source_columns: Sequence[str]
    columns: dict[str, Fragment]
    label: str = "prepared"
    computed: set[str] = field(default_factory=set)
    comments: list[str] = field(default_factory=list)
    joins: list[str] = field(default_factory=list)
    aliases: set[str] = field(default_factory=set)
    conditions: list[str] = field(default_factory=list)
    group_keys: list[str] | None = None
    group_conditions: list[str] = field(default_factory=list)
    has_window: bool = False
    union_table: str = ""


def render_sql(spec: StageSpec) -> str:
    return _SqlRenderer(spec).render()


class _SqlRenderer:
    def __init__(self, spec: StageSpec) -> None:
        self._spec = spec
        self._style = spec.style
        self._names = set(spec.schemas)
        self._ctes: list[str] = []

    def render(self) -> str:
        spec = self._spec
        schema = spec.schemas[spec.main_input]
        select = _start_select(spec.main_input if self._style.uses_table_names else "data", schema)
        select.alias = spec.variable[0]
        for section in spec.sections:
            for index, step in enumerate(section.steps):
                select = self._add_step(select, step)
                is_intermediate = index < len(section.steps) - 1 and isinstance(step, Derive | Window)
                select.label = f"with_{list(select.columns)[-1]}" if is_intermediate else section.label
                if index == 0 and self._style.writes_comments:
                    select.comments.append(f"-- {section.title}")
            schema = apply_to_schema(schema, section.steps)
        select.columns = {name: select.columns[name] for name in drop_temporary(schema)}
        code = _format_select(select)
        if self._ctes:
            code = f"WITH {',\n'.join(self._ctes)}\n{code}"
        if self._style.lowercase_sql:
            code = KEYWORD_OR_LITERAL.sub(lambda match: match[0] if match[0][0] in "'-" else match[0].lower(), code)
        return code + "\n"

    def _close_select(self, select: _Select) -> tuple[str, str]:
        """The text that stands for `select` in a FROM clause, and its name."""
        name = reserve_name(select.label, self._names)
        body = f"(\n{indent_lines(_format_select(select))}\n)"
        if self._style.sql_layout == "subqueries":
            return body, name
        self._ctes.append(f"{name} AS {body}")
        return name, name

    def _wrap_select(self, select: _Select) -> _Select:
        source, name = self._close_select(select)
        return replace(_start_select(name, select.columns), source=source, alias=select.alias)

    def _add_step(self, select: _Select, step: Step) -> _Select:
        if isinstance(step, Deduplicate):
            position = Column(reserve_name("rn", set(select.columns)), "integer")
            select = self._add_step(select, Window(position, "row_number", partition=step.keys, order=step.order))
            select.label = "ranked"
            select = self._add_step(select, Filter(position.equals(1)))
            del select.columns[position.name]
            return select
        if not _can_merge(select, step):
            select = self._wrap_select(select)
        match step:
            case Derive():
                self._add_column(select, step.column, self._render_value(select, step.expression))
            case Window():
                self._add_column(select, step.column, _render_window(select, step))
                select.has_window = True
            case Filter():
                fragment = self._render_expression(select, step.condition)
                conditions = select.conditions if select.group_keys is None else select.group_conditions
                conditions.append(f"({fragment.text})" if fragment.function is OR else fragment.text)
            case Aggregate():
                self._add_aggregate(select, step)
            case Join():
                self._add_join(select, step)
            case Union():
                select.union_table = step.table
        return select

    def _add_column(self, select: _Select, column: Column, fragment: Fragment) -> None:
        select.columns[column.name] = fragment
        select.computed.add(column.name)

    def _add_aggregate(self, select: _Select, step: Aggregate) -> None:
        columns = {key.name: select.columns[key.name] for key in step.keys}
        uses_ordinals = not select.computed.isdisjoint(columns) or self._style.template_index == 0
        select.group_keys = [
            str(index) if uses_ordinals else fragment.text for index, fragment in enumerate(columns.values(), 1)
        ]
        for measure in step.measures:
            argument = self._render_value(select, measure.argument).text if measure.argument else "*"
            if measure.function == "count_distinct":
                columns[measure.column.name] = Fragment(f"COUNT(DISTINCT {argument})")
            else:
                columns[measure.column.name] = Fragment(f"{_get_function_name(measure.function)}({argument})")
            select.computed.add(measure.column.name)
        select.columns = columns

    def _add_join(self, select: _Select, step: Join) -> None:
        right = _start_select(step.table, self._spec.schemas[step.table])
        steps = list(step.steps)
        if step.as_of:
            start = step.as_of.right_time
            steps.append(Window(Column("valid_until", start.type), "lead", start, step.keys, [SortKey(start)]))
        for right_step in steps:
            right = self._add_step(right, right_step)
        right.label = step.alias or f"{step.table}_{'periods' if step.as_of else 'lookup'}"
        source, name = self._close_select(right) if steps else (step.table, step.table)
        select.aliases.add(select.alias)
        alias = reserve_name(_abbreviate_name(name, select.aliases), select.aliases)
        conditions = [f"{alias}.{key.name} = {select.columns[key.name].text}" for key in step.keys]
        if as_of := step.as_of:
            time = select.columns[as_of.left_time.name].text
            after, before = (">=", "<") if as_of.inclusive else (">", "<=")
            conditions.append(f"{time} {after} {alias}.{as_of.right_time.name}")
            conditions.append(f"({alias}.valid_until IS NULL OR {time} {before} {alias}.valid_until)")
        if conditions:
            separator = "\n    AND " if len(conditions) > 2 else " AND "
            select.joins.append(
                f"{'' if step.inner else 'LEFT '}JOIN {source} AS {alias} ON {separator.join(conditions)}"
            )
        else:
            select.joins.append(f"CROSS JOIN {source} AS {alias}")
        select.columns.update((column.name, Fragment(f"{alias}.{column.name}")) for column in step.columns)

    def _render_value(self, select: _Select, expression: Expression) -> Fragment:
        if expression.type == "boolean":
            expression = CASE(expression, 1, 0)
        return self._render_expression(select, expression)

    def _render_expression(self, select: _Select, expression: Expression) -> Fragment:
        if isinstance(expression, Column):
            return select.columns[expression.name]
        if isinstance(expression, Constant):
            return Fragment(_format_constant(expression.value), constant=expression.value)
        assert isinstance(expression, Call)
        function = expression.function
        arguments = [self._render_expression(select, argument) for argument in expression.arguments]
        if function is not CASE:
            template = function.sql[self._style.template_index % len(function.sql)]
            return fill_template(template, function, function.sql_precedence, arguments)
        *pairs, default = [argument.text for argument in arguments]
        clauses = [f"WHEN {condition} THEN {value}" for condition, value in zip(pairs[::2], pairs[1::2], strict=True)]
        clauses += [] if default == "NULL" else [f"ELSE {default}"]
        if len(text := " ".join(clauses)) < LINE_WIDTH - 35:
            return Fragment(f"CASE {text} END")
        return Fragment(f"CASE\n{indent_lines('\n'.join(clauses))}\nEND")


def _start_select(name: str, columns: Iterable[str]) -> _Select:
    names = list(columns)
    return _Select(name, name.removeprefix("int_")[0], names, {column: Fragment(FRAME + column) for column in names})


def _abbreviate_name(name: str, taken: set[str]) -> str:
    initials = "".join(word[0] for word in name.removeprefix("int_").split("_") if word[:1].isalpha())
    candidates = (initials[0], initials[-1], initials[:2], name)
    return next((alias for alias in candidates if alias not in taken and alias.upper() not in apsw.keywords), name)


def _can_merge(select: _Select, step: Step) -> bool:
    if select.union_table:
        return False
    if isinstance(step, Union):
        return not (select.computed or select.joins or select.conditions)
    if select.group_keys is not None:
        return isinstance(step, Filter) and not any(column in select.source_columns for column in select.computed)
    if select.has_window and not isinstance(step, Derive | Window):
        return False
    return isinstance(step, Aggregate) or select.computed.isdisjoint(get_read_names([step]))


def _format_select(select: _Select) -> str:
    passed = [name for name, fragment in select.columns.items() if fragment.text == FRAME + name]
    items = [
        fragment.text + (f" AS {name}" if name in select.computed else "") for name, fragment in select.columns.items()
    ]
    if passed == list(select.source_columns) and select.group_keys is None and not select.union_table:
        items = [f"{FRAME}*", *items[len(passed) :]]
    prefix = f"{select.alias}." if select.joins else ""
    source = select.source + (f" AS {select.alias}" if select.joins else "")
    lines = [*select.comments, _format_select_list([item.replace(FRAME, prefix) for item in items]), f"FROM {source}"]
    if select.union_table:
        lines += ["UNION ALL", lines[-2], f"FROM {select.union_table}"]
    lines += select.joins
    if select.conditions:
        lines.append(f"WHERE {_join_conditions(select.conditions)}")
    if select.group_keys is not None:
        lines.append(f"GROUP BY {', '.join(select.group_keys)}")
    if select.group_conditions:
        lines.append(f"HAVING {_join_conditions(select.group_conditions)}")
    return "\n".join(lines).replace(FRAME, prefix)


def _join_conditions(conditions: Sequence[str]) -> str:
    return "\n    AND ".join(conditions)


def _format_select_list(items: Sequence[str]) -> str:
    if len(text := ", ".join(items)) < LINE_WIDTH - 20 and "\n" not in text:
        return f"SELECT {text}"
    lines: list[str] = []
    for index, item in enumerate(items):
        if index and " AS " not in item and " AS " not in items[index - 1]:
            lines[-1] += f", {item}"
        else:
            lines.append(item)
    wrapped = (line if " AS " in line else textwrap.fill(line, LINE_WIDTH - 15) for line in lines)
    return f"SELECT\n{indent_lines(',\n'.join(wrapped))}"


def _format_constant(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_format_constant, value))})"
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "NULL" if value is None else repr(value)


def _get_function_name(function: str) -> str:
    name = function.removeprefix("running_").removeprefix("rolling_")
    return FUNCTION_NAMES.get(name, name.upper())


def _render_window(select: _Select, step: Window) -> Fragment:
    argument = select.columns[step.argument.name].text if step.argument else "*" if step.function == "count" else ""
    if step.function in ("lag", "lead") and step.size != 1:
        argument += f", {step.size}"
    clauses = []
    if step.partition:
        clauses.append(f"PARTITION BY {', '.join(select.columns[column.name].text for column in step.partition)}")
    if step.order:
        keys = (select.columns[key.column.name].text + (" DESC" if key.descending else "") for key in step.order)
        clauses.append(f"ORDER BY {', '.join(keys)}")
    if step.function.startswith(("running", "rolling")):
        start = "UNBOUNDED" if step.function.startswith("running") else step.size - 1
        clauses.append(f"ROWS BETWEEN {start} PRECEDING AND CURRENT ROW")
    window = " ".join(clauses)
    if len(window) > LINE_WIDTH - 40:
        window = f"\n{indent_lines('\n'.join(clauses))}\n"
    return Fragment(f"{_get_function_name(step.function)}({argument}) OVER ({window})")
