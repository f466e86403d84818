"""Fills a function's template with rendered arguments, adding only the parentheses that are needed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pipeline_doctor.tasks.synthesis.algebra.expressions import AND, ATOM_PRECEDENCE, OR, Function

FRAME = "\0"
"""Stands for a variable or alias that is chosen later."""
LINE_WIDTH = 110


@dataclass(frozen=True)
class Fragment:
    text: str
    precedence: int = ATOM_PRECEDENCE
    function: Function | None = None
    constant: Any = None


@dataclass(frozen=True)
class _TemplateArgument:
    fragment: Fragment
    parent: Function
    parent_precedence: int

    def __format__(self, specification: str) -> str:
        text, precedence, constant = self.fragment.text, self.fragment.precedence, self.fragment.constant
        match specification:
            case "raw":
                return str(constant)
            case "float":
                return f"CAST({text} AS REAL)" if constant is None else repr(float(constant))
            case "hours" | "days" if constant is not None:
                return f"'{constant:+} {specification}'"
            case "hours" | "days":
                return f"{self:atom} || ' {specification}'"
            case "left":
                mixes_logic = {self.parent, self.fragment.function} == {AND, OR}
                needs_parentheses = precedence < self.parent_precedence or mixes_logic
            case "right":
                needs_parentheses = precedence <= self.parent_precedence
            case _:
                needs_parentheses = specification == "atom" and precedence < ATOM_PRECEDENCE
        return f"({text})" if needs_parentheses else text


def fill_template(template: str, function: Function, precedence: int, arguments: Sequence[Fragment]) -> Fragment:
    text = template.format(*(_TemplateArgument(argument, function, precedence) for argument in arguments))
    return Fragment(text, precedence, function)


def indent_lines(text: str) -> str:
    return "\n".join(f"    {line}" if line else line for line in text.split("\n"))
