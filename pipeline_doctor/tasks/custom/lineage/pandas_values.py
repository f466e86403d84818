"""The abstract values of `pandas_tracer`. A literal stands for itself, and None for a value that is not known."""

import ast
from dataclasses import dataclass, field

from pipeline_doctor.tasks.custom.lineage.model import NO_ORIGINS, Origins


@dataclass(eq=False)
class Frame:
    """A DataFrame. It is mutable, so that an in-place change is visible through every variable that refers to it."""

    columns: dict[str, Origins] = field(default_factory=dict)
    """Includes the levels of the index."""
    index: tuple[str, ...] = ()
    is_grouped: bool = False
    """Whether this is the result of `groupby`, with `index` as its keys."""

    def copy(self) -> Frame:
        return Frame(dict(self.columns), self.index, self.is_grouped)

    @property
    def index_origins(self) -> list[Origins]:
        return [self.columns.get(name, NO_ORIGINS) for name in self.index]

    @property
    def index_columns(self) -> dict[str, Origins]:
        return dict(zip(self.index, self.index_origins, strict=True))


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    origins: Origins
    frame: Frame
    """The frame that supplies the index."""


@dataclass(frozen=True)
class Function:
    definition: ast.FunctionDef | ast.Lambda
    variables: dict[str, object]
    """The enclosing scope."""


@dataclass(frozen=True)
class HelperModule:
    variables: dict[str, object]


def list_strings(value: object) -> list[str]:
    """Return the strings in `value`, which may be one string or a list."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
