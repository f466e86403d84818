"""Conservative static analysis of whether Python code can change state that outlives its run.

Code reaches shared objects through imported names, private attributes and reflection. It counts as stateless only if
every such use is on an allow-list, so an unknown API costs a worker replacement and cannot affect a later run. This
is not a security boundary.
"""

import ast
import datetime
import re
import sys
from collections.abc import Mapping
from numbers import Number
from types import ModuleType

import numpy as np
import pandas as pd

from pipeline_doctor.engines.policy import CodeReferences
from pipeline_doctor.engines.python_program import PythonProgram

STATELESS_MODULES = frozenset(
    """__future__ abc base64 binascii bisect calendar cmath collections collections.abc contextlib copy csv dataclasses
    datetime dateutil dateutil.parser dateutil.relativedelta decimal difflib enum fnmatch fractions functools hashlib
    heapq html io itertools json math numbers numpy numpy.char numpy.linalg numpy.random numpy.strings operator pandas
    pandas.api pandas.api.types pandas.arrays pandas.errors pandas.tseries pandas.tseries.offsets pprint random re
    statistics string struct textwrap time traceback typing unicodedata uuid warnings zlib
    zoneinfo""".split()  # noqa: SIM905
)
"""Modules whose public callables, except `STATEFUL_NAMES`, change only their arguments or state reset for each run."""
STATEFUL_NAMES = frozenset(
    """setfirstweekday register_dialect unregister_dialect field_size_limit set_bit_generator reset_tzpath clear_cache
    tzset register overload global_enum update_wrapper attrgetter methodcaller get_type_hints get_field
    set_option reset_option option_context set_eng_float_format uuid1 uuid6 uuid7 test""".split()  # noqa: SIM905
)
REFLECTION_BUILTINS = frozenset({"getattr", "setattr", "delattr", "vars", "globals", "locals"})
INSTANCE_PRIVATE_ATTRIBUTES = frozenset(
    {"_merge", "_asdict", "_replace", "_fields", "__name__", "__class__", "__init__", "__version__"}
)
INSTANCE_WRITABLE_ATTRIBUTES = frozenset({"columns", "index", "name", "names", "prec", "rounding"})
"""Attributes of the run's own frames, indexes and decimal context."""
CONSTANT_TYPES = (
    *(str, bytes, Number, type(None), np.generic, type(pd.NA), type(pd.IndexSlice), type(np.r_)),
    *(datetime.date, datetime.time, datetime.timedelta, datetime.tzinfo),
)
EXPRESSION_REFERENCE = re.compile(r"@(\w+)\.")
"""An attribute access on a variable inside a `DataFrame.query` or `DataFrame.eval` string."""
UNRESOLVED = object()


def find_stateful_reference(program: PythonProgram) -> str | None:
    """Return a name through which `program` may change shared state, or None if there is no such name.

    The stage and its helpers are analysed as one namespace, since each can import what another has imported.
    """
    parts = [program.stage, *program.helpers.values()]
    bindings: dict[str, object] = {"pd": pd, "np": np}
    helper_aliases: list[ast.alias] = []
    for statement in (statement for part in parts for statement in part.references.imports):
        if _imports_helper(statement, program.helper_names):
            helper_aliases += statement.names
        elif module_name := _bind_imports(statement, bindings):
            return module_name
    if program.helpers:
        # A shared object that is renamed, or reached as an attribute of a helper, is no longer tracked.
        renamed = {alias.name for alias in helper_aliases if alias.asname}
        attributes = {
            attribute.attr
            for part in parts
            for attribute, owner in part.references.attributes
            if not (isinstance(owner, ast.Name) and owner.id in bindings)
        }
        if untracked_names := (renamed | attributes) & bindings.keys():
            return min(untracked_names)
    return next(filter(None, (_find_stateful_use(part.references, bindings) for part in parts)), None)


def _imports_helper(statement: ast.Import | ast.ImportFrom, helper_names: frozenset[str]) -> bool:
    if isinstance(statement, ast.ImportFrom):
        return statement.level > 0 or (statement.module or "").partition(".")[0] in helper_names
    return all(alias.name.partition(".")[0] in helper_names for alias in statement.names)


def _find_stateful_use(references: CodeReferences, bindings: Mapping[str, object]) -> str | None:
    shared: dict[ast.expr, object] = {}
    for name in references.names:
        if name.id in REFLECTION_BUILTINS:
            return name.id
        if name.id in bindings and isinstance(name.ctx, ast.Load):
            shared[name] = bindings[name.id]
    for attribute, owner in references.attributes:
        if not _is_stateless_access(attribute, owner, shared):
            return attribute.attr
        if attribute.attr in ("query", "eval") and (name_used := _find_expression_reference(references, bindings)):
            return name_used
    # What remains in `shared` is the end of each attribute chain: the objects that the code obtains.
    return next((ast.unparse(node) for node, value in shared.items() if not _is_stateless_value(value)), None)


def _bind_imports(statement: ast.Import | ast.ImportFrom, bindings: dict[str, object]) -> str | None:
    """Add the names that `statement` imports to `bindings`. Return the first one that is not on the allow-list."""
    for alias in statement.names:
        module_name = alias.name if isinstance(statement, ast.Import) else statement.module or ""
        if module_name not in STATELESS_MODULES:
            return module_name
        if isinstance(statement, ast.Import):
            name = alias.asname or module_name.partition(".")[0]
            value = sys.modules.get(module_name if alias.asname else name, UNRESOLVED)
        else:
            name = alias.asname or alias.name
            value = _resolve_attribute(sys.modules.get(module_name), alias.name)
        if value is UNRESOLVED or bindings.setdefault(name, value) is not value:
            return alias.name
    return None


def _resolve_attribute(owner: object, name: str) -> object:
    if name in STATEFUL_NAMES or _is_private(name):
        return UNRESOLVED
    if not isinstance(owner, ModuleType):
        return getattr(owner, name, UNRESOLVED) if _is_stateless_value(owner) else UNRESOLVED
    # `vars` does not trigger a lazy import, which would itself change shared state.
    return vars(owner).get(name, UNRESOLVED) if owner.__name__ in STATELESS_MODULES else UNRESOLVED


def _is_stateless_access(attribute: ast.Attribute, owner: ast.expr, shared: dict[ast.expr, object]) -> bool:
    """Check one attribute access. If `owner` is in `shared`, replace it there with `attribute`."""
    is_load = isinstance(attribute.ctx, ast.Load)
    if owner in shared:
        value = shared.pop(owner)
        shared[attribute] = _resolve_attribute(value, attribute.attr)
        return is_load and shared[attribute] is not UNRESOLVED
    if isinstance(owner, ast.Name) and owner.id == "self":
        return not (_is_private(attribute.attr) and hasattr(pd.DataFrame, attribute.attr))
    if not is_load:
        return attribute.attr in INSTANCE_WRITABLE_ATTRIBUTES
    return not _is_private(attribute.attr) and attribute.attr not in ("register", "clear_cache", "get_field")


def _is_private(name: str) -> bool:
    return name.startswith("_") and name not in INSTANCE_PRIVATE_ATTRIBUTES


def _is_stateless_value(value: object) -> bool:
    return callable(value) or isinstance(value, CONSTANT_TYPES)


def _find_expression_reference(references: CodeReferences, bindings: Mapping[str, object]) -> str | None:
    names = (name for text in references.strings for name in EXPRESSION_REFERENCE.findall(text))
    return next((name for name in names if name in bindings), None)
