"""The interfaces that an engine implements. Importing this module loads no data library."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Protocol

type Substitution = tuple[str, str]
"""A regular expression and its replacement template."""


class Executor(Protocol):
    """A module that runs one engine's code inside a sandbox worker."""

    def execute(self, code: str, inputs: Mapping[str, Any], max_rows: int) -> object:
        """Run `code` without modifying `inputs` and return its result, normally a DataFrame or a `WorkerTable`.

        `inputs` maps names to `WorkerTable` or `DatabaseImage` objects. The caller enforces `max_rows`, so an
        executor may stop after `max_rows + 1` rows.
        """


class Dialect(ABC):
    """Generates, rewrites and analyses stage code in one language. It never runs the code."""

    language: str
    sqlglot_name: str | None = None
    """The dialect's name in sqlglot, if it is SQL."""
    comment_prefix: str
    pass_through_code: str
    """Stage code that returns its first input unchanged."""
    random_seed_substitutions: Sequence[Substitution]

    @abstractmethod
    def build_preview(self, table_name: str, row_count: int) -> str:
        """Return code that selects the first `row_count` rows of `table_name`."""

    @abstractmethod
    def build_constant_table(self, column_names: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
        """Return code that ignores its inputs and produces `rows`. Values other than numbers and None become text."""

    @abstractmethod
    def limit_rows(self, code: str, row_count: int) -> str:
        """Return `code` extended to keep the first `row_count` rows of its result."""

    @abstractmethod
    def duplicate_rows(self, code: str) -> str:
        """Return `code` extended to produce every row of its result twice."""

    @abstractmethod
    def drop_null_rows(self, code: str, column_names: Sequence[str]) -> str:
        """Return `code` extended to drop rows that contain a null. `column_names` are the columns of its result."""

    @abstractmethod
    def fill_nulls_with_zero(self, code: str, column_names: Sequence[str]) -> str:
        """Return `code` extended to replace missing numbers with 0. `column_names` are the columns of its result."""

    @abstractmethod
    def suppress_errors(self, code: str) -> str:
        """Return `code` extended to fall back to its first input on an error, or unchanged if the language cannot."""

    @abstractmethod
    def is_reserved_name(self, table_name: str) -> bool:
        """Return whether code in this language has no way to refer to an input called `table_name`."""

    @abstractmethod
    def find_column_pairs(self, code: str) -> Iterator[tuple[str, str]]:
        """Yield lower-case pairs of columns that `code` appears to join on, or to rename one to the other."""

    def find_portability_error(self, code: str) -> str | None:
        """Return a message if `code` runs without an error, but with another meaning than in related dialects."""
        return None

    def replace_random_seed(self, code: str) -> str:
        """Return `code` rewritten to draw other random values than under the sandbox's fixed seed."""
        for pattern, replacement in self.random_seed_substitutions:
            code = re.sub(pattern, replacement, code)
        return code


@dataclass(frozen=True, kw_only=True)
class Engine:
    """A registry entry: the metadata of an engine, and the module that runs its code."""

    name: str
    dialect: Dialect
    executor_module: str
    """Import path of the `Executor`. It is imported on first use."""
    suffix: str | None = None
    """File suffix of a stage in a pipeline directory. None for an engine that only the environment uses."""
    default_input_name: str | None = None
    """Second name under which code can read its first input."""
    has_row_index: bool = False
    """Whether a result may be any Python object, including a DataFrame with a meaningful index."""
    returns_database: bool = False
    """Whether a stage produces a database instead of a table. See `database_executor.run_script`."""
    database_engine: str | None = None
    """Name of the engine that runs this engine's queries when the episode has a database."""
    extra: str | None = None
    """The optional extra, and the package of the same name, that the engine needs. Only workers that run such an
    engine load it."""

    @property
    def is_installed(self) -> bool:
        return self.extra is None or find_spec(self.extra) is not None

    @property
    def language(self) -> str:
        """Language name for code fences, editors and parsers."""
        return self.dialect.language

    def load_executor(self) -> Executor:
        """Import the executor. A sandbox worker cannot import it, so the fork server must call this first."""
        return import_module(self.executor_module)

    def execute(self, code: str, inputs: Mapping[str, Any], max_rows: int) -> object:
        """Run `code` in the current process, with no isolation. See `Executor.execute`."""
        return self.load_executor().execute(code, inputs, max_rows)
