"""Collects the column usage of a SQL stage."""

import re

import sqlglot
from sqlglot import exp

from pipeline_doctor.pipelines.readers.usage.facts import ANY_COLUMN, CodeFacts, Fact, Literal, Substring, Use

_TEXT_FUNCTION_PATTERN = re.compile(
    "replace|substr|position|instr|like|glob|dpipe|concat|length|trim|regexp|split|^left|^right|strto|strptime|typeof"
    "|translate|contains|startswith|endswith|pad|reverse|unicode|hex|md5|json|match|similar|bracket"
)
_PASS_THROUGH = (
    *(exp.Paren, exp.Coalesce, exp.Nullif, exp.Min, exp.Max, exp.Upper, exp.Lower, exp.Distinct, exp.Collate),
    *(exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue, exp.AnyValue, exp.Window, exp.If, exp.Case, exp.Filter),
)
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.Neg, exp.Round, exp.Abs)
_ORDERING = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between, exp.Ordered, exp.Min, exp.Max)
_COMPARISONS = (exp.EQ, exp.NEQ, exp.In, exp.Nullif, exp.Is, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between)
_COLUMN_COMPARISONS = (exp.NEQ, exp.Is, exp.Nullif, exp.NullSafeEQ, exp.NullSafeNEQ)


def analyze_sql(code: str, dialect: str) -> CodeFacts:
    """Raise `sqlglot.errors.SqlglotError` if `code` cannot be parsed."""
    result = CodeFacts()
    tree = sqlglot.parse_one(code, dialect=dialect)
    result.strings.update(literal.name for literal in tree.find_all(exp.Literal) if literal.is_string)
    for column in tree.find_all(exp.Column):
        if not column.is_star:
            result.read_names.add(column.name)
            _trace_column(column, result)
    for alias in tree.find_all(exp.Alias):
        if alias.alias not in {column.name for column in alias.find_all(exp.Column)}:
            result.created_names.add(alias.alias)
    for join in tree.find_all(exp.Join):
        key_names = [key.name for key in join.args.get("using") or []]
        result.add_facts(key_names, Use.JOIN_KEY)
        result.shared_keys.update(key_names)
        if join.method == "NATURAL":
            result.add_facts([ANY_COLUMN], Use.COLUMN_MATCH)
    if tree.find(exp.Except, exp.Intersect):
        result.add_facts([ANY_COLUMN], Use.COLUMN_MATCH)
    renamings = [(cte.alias_column_names, cte.this) for cte in tree.find_all(exp.CTE)]
    renamings += [(union.named_selects, union.expression) for union in tree.find_all(exp.SetOperation)]
    for names, query in renamings:
        projections = query.selects if isinstance(query, exp.Query) else []
        for name, projection in zip(names, projections, strict=False):
            result.add_alias(_list_column_names(projection), name)
    return result


def _trace_column(column: exp.Column, result: CodeFacts) -> None:
    """Record the facts of each enclosing expression, up to the first one that computes a new value."""
    node: exp.Expr = column
    while (parent := node.parent) is not None:
        result.add_facts([column.name], *_get_facts(node, parent))
        if isinstance(parent, exp.Alias):
            result.add_alias([column.name], parent.alias)
        if isinstance(parent, exp.EQ | exp.In):
            for other in parent.find_all(exp.Column):
                if other is not column:
                    result.add_join(column.name, other.name)
        elif isinstance(parent, _COLUMN_COMPARISONS) and len(names := _list_column_names(parent)) > 1:
            result.add_facts(names, Use.COLUMN_MATCH)
        if not _is_pass_through(parent):
            return
        node = parent


def _list_column_names(node: exp.Expr) -> list[str]:
    return [column.name for column in node.find_all(exp.Column)]


def _is_pass_through(node: exp.Expr) -> bool:
    if isinstance(node, exp.Cast):
        return node.to.is_type(*exp.DataType.TEXT_TYPES)
    return isinstance(node, _PASS_THROUGH) or (isinstance(node, exp.Trim) and node.expression is None)


def _get_facts(node: exp.Expr, parent: exp.Expr) -> list[Fact]:
    """Return what `parent` does with its operand `node`."""
    literals = [child for child in parent.iter_expressions() if isinstance(child, exp.Literal)]
    if isinstance(parent, exp.Case) and node is parent.this:
        literals = [branch.this for branch in parent.args["ifs"] if isinstance(branch.this, exp.Literal)]
    strings: list[Fact] = [Literal(literal.name) for literal in literals if literal.is_string]
    if isinstance(parent, exp.Is) and isinstance(parent.expression, exp.Null):
        return [Use.NULL_TEST]
    if isinstance(parent, _COMPARISONS + _ORDERING):
        is_ordering = isinstance(parent, _ORDERING)
        has_number = len(strings) < len(literals)
        return [*strings, *([Use.ARITHMETIC] if is_ordering and has_number else [Use.VALUE] if is_ordering else [])]
    if isinstance(parent, exp.Like | exp.ILike | exp.Glob) and strings:
        return [*strings, Use.PATTERN_MATCH]
    if isinstance(parent, exp.StrToTime | exp.StrToDate | exp.Case | exp.NullSafeEQ | exp.NullSafeNEQ) and strings:
        return strings
    if _is_pass_through(parent):
        return [Use.CLEANING] if isinstance(parent, exp.Trim | exp.Upper | exp.Lower) else []
    if isinstance(parent, exp.Substring):
        start, length = parent.args.get("start"), parent.args.get("length")
        if start and length and start.is_int and length.is_int and start.to_py() > 0:
            return [Substring(start.to_py() - 1, start.to_py() - 1 + length.to_py())]
    name = parent.name.lower() if isinstance(parent, exp.Anonymous) else parent.key
    if _TEXT_FUNCTION_PATTERN.search(name):
        return [*strings, Use.TEXT]
    if name in ("sum", "avg", "total"):
        return [Use.ARITHMETIC, Use.SQL_SUM]
    if isinstance(parent, _ARITHMETIC) or (
        isinstance(parent, exp.Cast) and parent.to.is_type(*exp.DataType.NUMERIC_TYPES)
    ):
        return [Use.ARITHMETIC]
    return [Use.VALUE] if isinstance(parent, exp.Func) and not isinstance(parent, exp.Count | exp.Connector) else []
