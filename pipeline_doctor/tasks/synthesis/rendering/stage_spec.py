"""What a renderer is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from random import Random
from typing import Literal, Self

from pipeline_doctor.tasks.synthesis.algebra.steps import Schema, Step


@dataclass(frozen=True, kw_only=True)
class Style:
    """One author's habits. No field depends on the faults."""

    pandas_layout: Literal["stepwise", "chain", "functions"]
    sql_layout: Literal["ctes", "subqueries"]
    writes_comments: bool
    uses_table_names: bool
    """False means `df` and `data`."""
    lowercase_sql: bool
    template_index: int
    """Selects among the alternative templates of each function."""

    @classmethod
    def sample(cls, random: Random) -> Self:
        return cls(
            pandas_layout=random.choice(["stepwise", "stepwise", "chain", "functions"]),
            sql_layout=random.choice(["ctes", "ctes", "subqueries"]),
            writes_comments=random.random() < 0.4,
            uses_table_names=random.random() < 0.6,
            lowercase_sql=random.random() < 0.25,
            template_index=random.randrange(6),
        )


@dataclass(frozen=True)
class CodeSection:
    """One rule."""

    title: str
    label: str
    """A name for the rows that the rule gives."""
    steps: Sequence[Step]


@dataclass(frozen=True, kw_only=True)
class StageSpec:
    main_input: str
    sections: Sequence[CodeSection]
    schemas: Mapping[str, Schema]
    """Of the stage's inputs."""
    variable: str
    """A plural noun for the rows."""
    style: Style


def reserve_name(name: str, taken: set[str]) -> str:
    """Add `name` to `taken`, with a numeric suffix if it is already there, and return it."""
    alternatives = (f"{name}_{index}" for index in count(2))
    unique = next(item for item in alternatives if item not in taken) if name in taken else name
    taken.add(unique)
    return unique
