"""Bounded field types that table operations share."""

import keyword
import math
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, FiniteFloat

from pipeline_doctor.env.actions.base import MAX_NAME_LENGTH

MAX_TEXT_LENGTH = 1_000
MAX_LIST_LENGTH = 500
RESERVED_NAMES = ("df", "pd", "np", "result", "data")


def _validate_table_name(name: str) -> str:
    if name in RESERVED_NAMES or keyword.iskeyword(name):
        raise ValueError(f"{name} has another meaning in stage code; choose another name")
    return name


# These are not `type` statements, which pydantic would emit as `$ref` entries in the tool schemas.
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH)]
NameList = Annotated[
    list[Name],
    Field(min_length=1, max_length=MAX_LIST_LENGTH),
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
]
NewTableName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$", max_length=64), AfterValidator(_validate_table_name)]
Text = Annotated[str, Field(max_length=MAX_TEXT_LENGTH)]
Scalar = Text | bool | Annotated[int, Field(gt=-(2**63), lt=2**63)] | FiniteFloat


def parse_number(value: Scalar) -> int | float | None:
    """Return `value` as an int, else as a finite float, else None."""
    for number_type in (int, float):
        try:
            number = number_type(str(value))
        except ValueError:
            continue
        return number if abs(number) < math.inf else None
    return None
