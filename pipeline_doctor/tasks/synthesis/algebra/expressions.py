"""Typed column expressions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

type ValueType = Literal["number", "integer", "boolean", "text", "identifier", "timestamp", "date", "month"]
type Role = Literal[
    "key", "amount", "price", "quantity", "measurement", "duration", "count", "ratio", "category", "status", "flag",
    "event_time", "end_time", "period", "other",
]  # fmt: skip
type Operand = Expression | int | float | str | None

TIME_TYPES: tuple[ValueType, ...] = ("timestamp", "date", "month")
ATOM_PRECEDENCE = 9


@dataclass(frozen=True, eq=False, kw_only=True)
class Function:
    """A scalar function: its numpy implementation, and alternative templates for each engine.

    In a template, `{0}` is the first argument. Format specifications: `left` and `right` add parentheses as a binary
    operator needs them, `atom` always makes a method receiver, `float` prevents integer division, `raw` is a
    constant's unquoted value, and `hours` and `days` make a SQLite date modifier.
    """

    evaluate: Callable[..., Any]
    pandas: tuple[str, ...]
    sql: tuple[str, ...]
    """Empty if SQLite cannot express the function."""
    result_type: ValueType | None = None
    """None means the common type of the arguments."""
    pandas_precedence: int = ATOM_PRECEDENCE
    sql_precedence: int = ATOM_PRECEDENCE
    takes_text: bool = False
    """`evaluate` takes one `str` and the values of the constant arguments, rather than arrays."""
    is_exact: bool = False
    """The result has no floating-point error if the arguments have none."""

    def __call__(self, *operands: Operand) -> Call:
        """Build a call. A `str` operand takes the type of a time operand beside it, or else is text."""
        types = [operand.type for operand in operands if isinstance(operand, Expression)]
        text_type: ValueType = next((name for name in types if name in TIME_TYPES), "text")
        return Call(self, tuple(to_expression(operand, text_type) for operand in operands))


class Expression:
    """Python's arithmetic, ordering and bitwise operators build calls. `==` is identity: use `equals`."""

    type: ValueType
    is_exact: bool

    def __add__(self, other: Operand) -> Call:
        return ADD(self, other)

    def __radd__(self, other: Operand) -> Call:
        return ADD(other, self)

    def __sub__(self, other: Operand) -> Call:
        return SUBTRACT(self, other)

    def __rsub__(self, other: Operand) -> Call:
        return SUBTRACT(other, self)

    def __mul__(self, other: Operand) -> Call:
        return MULTIPLY(self, other)

    def __rmul__(self, other: Operand) -> Call:
        return MULTIPLY(other, self)

    def __truediv__(self, other: Operand) -> Call:
        return DIVIDE(self, other)

    def __neg__(self) -> Call:
        return NEGATE(self)

    def __lt__(self, other: Operand) -> Call:
        return LESS(self, other)

    def __le__(self, other: Operand) -> Call:
        return LESS_OR_EQUAL(self, other)

    def __gt__(self, other: Operand) -> Call:
        return GREATER(self, other)

    def __ge__(self, other: Operand) -> Call:
        return GREATER_OR_EQUAL(self, other)

    def __and__(self, other: Expression) -> Call:
        return AND(self, other)

    def __or__(self, other: Expression) -> Call:
        return OR(self, other)

    def __invert__(self) -> Call:
        """The engines disagree on the negation of a comparison with null, so the operand must never be null."""
        return NOT(self)

    def equals(self, other: Operand) -> Call:
        return EQUAL(self, other)

    def differs_from(self, other: Operand) -> Call:
        """The engines disagree on null, so neither operand may be null."""
        return NOT_EQUAL(self, other)


@dataclass(frozen=True, eq=False)
class Column(Expression):
    """A column reference, with what operators and documents need to know about the column."""

    name: str
    type: ValueType
    role: Role = "other"
    description: str = ""
    """One or two sentences for the documents. It must not depend on an option of a rule."""
    nullable: bool = False
    is_exact: bool = True
    """False if values carry floating-point error. Such a column must not be compared, ranked or rounded."""
    values: tuple[str, ...] = ()
    """Every value of a category or status."""
    thresholds: tuple[float, ...] = ()
    """Ascending round values in the dense part of the distribution, for rules to compare the column with."""
    unit: str = ""
    prefix: str = ""
    """Of an identifier. With no prefix it is stored as an integer."""
    source: str = ""
    """The source table that the values come from, where witness rows are planted."""
    temporary: bool = False
    """Dropped at the end of the stage that creates it."""

    @property
    def label(self) -> str:
        return self.name.removesuffix("_id").replace("_", " ")

    def __str__(self) -> str:
        return f"`{self.name}`"


@dataclass(frozen=True, eq=False)
class Constant(Expression):
    value: Any
    """A number, ISO text for a time type, text, a tuple of texts, or None for null."""
    type: ValueType
    is_exact: bool = True


@dataclass(frozen=True, eq=False)
class Call(Expression):
    function: Function
    arguments: tuple[Expression, ...]

    @property
    def type(self) -> ValueType:  # type: ignore[override]
        if self.function.result_type:
            return self.function.result_type
        types = [argument.type for argument in self.arguments if argument.type != "boolean"]
        return "number" if "number" in types else next((name for name in types if name != "integer"), "integer")

    @property
    def is_exact(self) -> bool:  # type: ignore[override]
        return self.type != "number" or (self.function.is_exact and all(item.is_exact for item in self.arguments))


def to_expression(operand: Operand | tuple[str, ...], text_type: ValueType = "text") -> Expression:
    if isinstance(operand, Expression):
        return operand
    if isinstance(operand, str | tuple):
        return Constant(operand, text_type)
    return Constant(operand, "number" if isinstance(operand, float) else "integer")


def walk_expression(expression: Expression) -> Iterator[Expression]:
    yield expression
    if isinstance(expression, Call):
        for argument in expression.arguments:
            yield from walk_expression(argument)


def _define_operator(
    evaluate: Callable[..., Any], symbols: str, precedences: tuple[int, int], result_type: ValueType | None = None
) -> Function:
    """`symbols` and `precedences` give the pandas value, then the SQL value."""
    pandas_symbol, sql_symbol = symbols.split()
    return Function(
        evaluate=evaluate,
        pandas=(f"{{0:left}} {pandas_symbol} {{1:right}}",),
        sql=(f"{{0:left}} {sql_symbol} {{1:right}}",),
        result_type=result_type,
        pandas_precedence=precedences[0],
        sql_precedence=precedences[1],
    )


COMPARISON_PRECEDENCE, LOGICAL_PRECEDENCE, SUM_PRECEDENCE, PRODUCT_PRECEDENCE = (1, 3), (2, 1), (4, 4), (5, 5)
ADD = _define_operator(lambda left, right: left + right, "+ +", SUM_PRECEDENCE)
SUBTRACT = _define_operator(lambda left, right: left - right, "- -", SUM_PRECEDENCE)
MULTIPLY = _define_operator(lambda left, right: left * right, "* *", PRODUCT_PRECEDENCE)
LESS = _define_operator(lambda left, right: left < right, "< <", COMPARISON_PRECEDENCE, "boolean")
LESS_OR_EQUAL = _define_operator(lambda left, right: left <= right, "<= <=", COMPARISON_PRECEDENCE, "boolean")
GREATER = _define_operator(lambda left, right: left > right, "> >", COMPARISON_PRECEDENCE, "boolean")
GREATER_OR_EQUAL = _define_operator(lambda left, right: left >= right, ">= >=", COMPARISON_PRECEDENCE, "boolean")
EQUAL = _define_operator(lambda left, right: left == right, "== =", COMPARISON_PRECEDENCE, "boolean")
NOT_EQUAL = _define_operator(lambda left, right: left != right, "!= <>", COMPARISON_PRECEDENCE, "boolean")
AND = _define_operator(lambda left, right: left & right, "& AND", LOGICAL_PRECEDENCE, "boolean")
OR = _define_operator(lambda left, right: left | right, "| OR", LOGICAL_PRECEDENCE, "boolean")
DIVIDE = Function(
    evaluate=lambda left, right: left / right,
    pandas=("{0:left} / {1:right}",),
    sql=("{0:left} / {1:float}",),
    result_type="number",
    pandas_precedence=PRODUCT_PRECEDENCE[0],
    sql_precedence=PRODUCT_PRECEDENCE[1],
)
NEGATE = Function(
    evaluate=lambda value: -value,
    pandas=("-{0:right}",),
    sql=("-{0:right}",),
    pandas_precedence=6,
    sql_precedence=6,
    is_exact=True,
)
NOT = Function(
    evaluate=lambda value: ~value,
    pandas=("~{0:right}",),
    sql=("NOT ({0})",),
    result_type="boolean",
    pandas_precedence=6,
    sql_precedence=2,
)
OPPOSITE_STRICTNESS = {LESS: LESS_OR_EQUAL, LESS_OR_EQUAL: LESS, GREATER: GREATER_OR_EQUAL, GREATER_OR_EQUAL: GREATER}
