"""Column lineage of a SQL stage, from sqlglot's qualified syntax tree."""

from collections.abc import Iterator

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import Scope, traverse_scope

from pipeline_doctor.engines.registry import get_engine
from pipeline_doctor.engines.sql_dialect import fold_identifier
from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.tasks.custom.lineage.model import NO_ORIGINS, Lineage, Origins, TableOrigins, get_origins

IS_WRITTEN = "is_written"
"""The `meta` key of a column that is in the code, as opposed to one that `qualify` expanded from a star."""


def trace_sql_stage(stage: Stage, lineage: Lineage) -> TableOrigins | None:
    """Add the reads and joins of `stage` to `lineage`. Return its output, or None if sqlglot rejects the query."""
    inputs = {fold_identifier(name): lineage.tables[name] for name in stage.inputs}
    engine = get_engine(stage.engine)
    if default_name := engine.default_input_name:
        inputs.setdefault(default_name, lineage.tables[stage.inputs[0]])
    try:
        query = parse_one(stage.code, dialect=engine.dialect.sqlglot_name)
        if isinstance(query, exp.Block):  # A comment after the final semicolon is parsed as a second statement.
            query = query.expressions[0]
        for column in query.find_all(exp.Column):
            column.meta[IS_WRITTEN] = True
        query = qualify(
            query,
            dialect=engine.dialect.sqlglot_name,
            schema={name: dict.fromkeys(table, "UNKNOWN") for name, table in inputs.items() if table},
            allow_partial_qualification=True,
            validate_qualify_columns=False,
        )
        tracer = _QueryTracer(stage.id, inputs, lineage)
        outputs = [tracer.trace_scope(scope) for scope in traverse_scope(query)]
    except SqlglotError, RecursionError:
        return None
    return outputs[-1] if outputs else None


class _QueryTracer:
    """Traces the scopes of one query, innermost first."""

    def __init__(self, stage_id: str, inputs: dict[str, TableOrigins], lineage: Lineage) -> None:
        self._stage_id = stage_id
        self._inputs = inputs
        self._lineage = lineage
        self._projections: dict[int, list[tuple[str, Origins]]] = {}
        """The output columns of each traced query, by the `id` of its syntax node."""

    def trace_scope(self, scope: Scope) -> TableOrigins:
        query = scope.expression
        for node in scope.walk():
            if isinstance(node, exp.Column) and _is_read(node):
                self._lineage.read_columns |= self._resolve_column(scope, node)
            elif isinstance(node, exp.EQ | exp.NullSafeEQ | exp.Is):
                self._trace_equality(scope, node.this, node.expression)
            elif isinstance(node, exp.In) and (subquery := node.args.get("query")):
                for _, origins in self._get_projections(subquery)[:1]:
                    self._lineage.record_join(self._stage_id, self._resolve_expression(scope, node.this), origins)
        if isinstance(query, exp.SetOperation):
            left = self._get_projections(query.this)
            right = [origins for _, origins in self._get_projections(query.expression)]
            right += [NO_ORIGINS] * len(left)
            projections = [(name, origins | other) for (name, origins), other in zip(left, right, strict=False)]
        elif isinstance(query, exp.Select):
            projections = [(item.alias_or_name, self._resolve_expression(scope, item)) for item in query.selects]
        else:
            projections = []
        self._projections[id(query)] = projections
        # `qualify` rewrites a position in ORDER BY as the unqualified name of that projection.
        sort_keys = (key.this for key in order.expressions) if (order := query.args.get("order")) else ()
        for key in sort_keys:
            if isinstance(key, exp.Column) and not key.table:
                self._lineage.read_columns |= get_origins(dict(projections), key.name)
        # Of two columns with one name, a later stage reads the first.
        return {name: get_origins(dict(reversed(projections)), name) for name, _ in projections if name != "*"}

    def _get_projections(self, query: exp.Expr) -> list[tuple[str, Origins]]:
        return self._projections.get(id(query.unnest()), [])

    def _trace_equality(self, scope: Scope, left: exp.Expr, right: exp.Expr) -> None:
        if isinstance(left, exp.Tuple) and isinstance(right, exp.Tuple):
            for pair in zip(left.expressions, right.expressions, strict=False):
                self._trace_equality(scope, *pair)
            return
        left_tables, right_tables = ({column.table for column in side.find_all(exp.Column)} for side in (left, right))
        if left_tables and right_tables and (left_tables != right_tables or "" in left_tables):
            origins = (self._resolve_expression(scope, side) for side in (left, right))
            self._lineage.record_join(self._stage_id, *origins)

    def _resolve_expression(self, scope: Scope, expression: exp.Expr) -> Origins:
        return NO_ORIGINS.union(*(self._resolve_column(scope, column) for column in _find_copied_columns(expression)))

    def _resolve_column(self, scope: Scope, column: exp.Column) -> Origins:
        enclosing: Scope | None = scope
        while enclosing is not None and column.table not in enclosing.sources:
            enclosing = enclosing.parent
        if enclosing is None:
            return NO_ORIGINS
        source = enclosing.sources[column.table]
        if isinstance(source, exp.Table):
            return get_origins(self._inputs.get(source.name, {}), column.name)
        projections = self._get_projections(source.expression)
        names = source.outer_columns or [name for name, _ in projections]
        matches = (origins for name, (_, origins) in zip(names, projections, strict=False) if name == column.name)
        return next(matches, NO_ORIGINS)


def _is_read(column: exp.Column) -> bool:
    """Return False for a column that a star expands to, or that a star excludes."""
    item = column.parent if isinstance(column.parent, exp.Alias) else column
    is_projection = isinstance(item.parent, exp.Select) and item.arg_key == "expressions"
    return not isinstance(item.parent, exp.Star) and (IS_WRITTEN in column.meta or not is_projection)


def _find_copied_columns(expression: exp.Expr) -> Iterator[exp.Column]:
    """Yield the columns whose values `expression` keeps as keys: not those in arithmetic, a count or a condition."""
    match expression:
        case exp.Column():
            yield expression
        case exp.Coalesce():
            for argument in (expression.this, *expression.expressions):
                yield from _find_copied_columns(argument)
        case (
            exp.Alias()
            | exp.Paren()
            | exp.Cast()
            | exp.Collate()
            | exp.Lower()
            | exp.Upper()
            | exp.Trim()
            | exp.Nullif()
            | exp.Min()
            | exp.Max()
            | exp.Date()
        ) if isinstance(expression.this, exp.Expr):
            yield from _find_copied_columns(expression.this)
