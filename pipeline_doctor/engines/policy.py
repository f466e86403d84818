"""A RestrictedPython policy that rejects, with a clear message, the imports and attributes that no stage needs.

The kernel is the security boundary, not this policy, so ordinary code runs with no wrapped calls or extra frames.
"""

import ast
import builtins
from dataclasses import dataclass, field
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from RestrictedPython import RestrictingNodeTransformer
from RestrictedPython.transformer import INSPECT_ATTRIBUTES, copy_locations

from pipeline_doctor.errors import PipelineDoctorError

STAGE_FILENAME = "<stage>"
HELPER_PACKAGE = "__helpers__"
"""The package that contains a stage's helper modules during a run, so that they shadow no library."""
ALLOWED_MODULES = frozenset(
    """__future__ abc array ast base64 binascii bisect calendar cmath codecs collections contextlib copy csv dataclasses
    datetime dateutil decimal difflib enum fnmatch fractions functools hashlib heapq html io ipaddress itertools json
    locale logging math numbers numpy operator pandas pprint pytz random re statistics string struct textwrap time
    traceback types typing unicodedata urllib.parse uuid warnings zlib zoneinfo""".split()  # noqa: SIM905
)
SPECIAL_ATTRIBUTES = frozenset(
    f"__{name}__"
    for name in """name qualname module class doc version init post_init len iter next contains getitem call str repr
    eq ne lt le gt ge and or invert add sub mul truediv hash cause members""".split()  # noqa: SIM905
)
DISABLED_BUILTINS = frozenset({"open", "eval", "exec", "compile", "input", "breakpoint", "help", "exit", "quit"})
INTERNAL_NAMES = frozenset({"__builtins__", "__import__", "__build_class__", "__loader__", "__spec__", "_write_"})


class CodeRejectedError(PipelineDoctorError):
    """Code that the sandbox will not run. The message says what to change."""


class EngineCorruptedError(CodeRejectedError):
    """The code failed in a way that may have damaged the engine, so the worker must be replaced."""


def _get_attribute_error(name: str) -> str | None:
    is_special = name.startswith("__") and name.endswith("__") and name not in SPECIAL_ATTRIBUTES
    return f"the attribute {name} is not available in the sandbox" if is_special or name in INSPECT_ATTRIBUTES else None


@dataclass
class CodeReferences:
    """The syntax nodes through which code can reach an object that it did not create."""

    imports: list[ast.Import | ast.ImportFrom] = field(default_factory=list)
    names: list[ast.Name] = field(default_factory=list)
    attributes: list[tuple[ast.Attribute, ast.expr]] = field(default_factory=list)
    """Each attribute access with the expression that it is applied to, innermost first."""
    strings: list[str] = field(default_factory=list)
    """The string literals that may refer to a variable, as those of `DataFrame.query` do."""


class ParsedStage(NamedTuple):
    bytecode: CodeType
    references: CodeReferences


class StagePolicy(RestrictingNodeTransformer):
    """Appends violations to `errors`, guards attribute assignments, and collects `references` in the same pass."""

    def __init__(self, errors: list[str], helper_names: frozenset[str]) -> None:
        super().__init__(errors)
        self._helper_names = helper_names
        self.references = CodeReferences()

    def visit(self, node: ast.AST) -> Any:
        """Apply only the visitors of this class. The inherited ones forbid or rewrite ordinary pandas code.

        No visitor replaces its node, so this skips the generic traversal of a transformer, which rebuilds every list.
        """
        if visitor := _VISITORS.get(type(node)):
            return visitor(self, node)
        for field_name in node._fields:
            value = getattr(node, field_name, None)
            if type(value) is list:
                for item in value:
                    if isinstance(item, ast.AST):
                        self.visit(item)
            elif isinstance(value, ast.AST):
                self.visit(value)
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if isinstance(node.value, str) and "@" in node.value:
            self.references.strings.append(node.value)
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        self.references.names.append(node)
        if node.id in INTERNAL_NAMES:
            self.error(node, f"the name {node.id} is not available in the sandbox")
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if message := _get_attribute_error(node.attr):
            self.error(node, message)
        node.value = self.visit(node.value)
        self.references.attributes.append((node, node.value))
        if not isinstance(node.ctx, ast.Load):
            guarded = ast.Call(ast.Name("_write_", ast.Load()), [node.value], [])
            copy_locations(guarded, node.value)
            node.value = guarded
        return node

    def visit_Import(self, node: ast.Import) -> ast.AST:
        self.references.imports.append(node)
        for alias in node.names:
            self._check_module(node, alias.name)
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        self.references.imports.append(node)
        module = "." * node.level + (node.module or "")
        if not all(f"{module}.{alias.name}" in ALLOWED_MODULES for alias in node.names):
            self._check_module(node, module)
        return node

    def _check_module(self, node: ast.AST, name: str) -> None:
        package = name.partition(".")[0]
        is_helper = package in self._helper_names if package else bool(self._helper_names)
        if name not in ALLOWED_MODULES and package not in ALLOWED_MODULES and not is_helper:
            allowed = ", ".join(sorted(ALLOWED_MODULES - {"__future__"} | self._helper_names))
            self.error(node, f"importing {name} is not allowed in the sandbox; these are: {allowed}")


_VISITORS: dict[type, Any] = {
    getattr(ast, name.removeprefix("visit_")): visitor
    for name, visitor in vars(StagePolicy).items()
    if name.startswith("visit_")
}


def compile_tree(tree: ast.Module, filename: str, helper_names: frozenset[str]) -> ParsedStage:
    """Compile `tree`, which may import `helper_names`. Raise `CodeRejectedError` if it violates the policy."""
    errors: list[str] = []
    policy = StagePolicy(errors, helper_names)
    tree = policy.visit(tree)
    if errors:
        raise CodeRejectedError("\n".join(errors[:3]))
    return ParsedStage(compile(tree, filename, "exec", dont_inherit=True), policy.references)


def _require_writable(target: Any) -> Any:
    if not isinstance(target, ModuleType | type):
        return target
    module_name = target.__name__ if isinstance(target, ModuleType) else target.__module__
    is_stage_class = isinstance(target, type) and module_name == "__main__"
    if not is_stage_class and not module_name.startswith(HELPER_PACKAGE):
        raise CodeRejectedError(f"{target.__name__} is shared by every stage and cannot be changed")
    return target


def _require_allowed_attribute(name: str) -> str:
    if message := _get_attribute_error(name):
        raise CodeRejectedError(message)
    return name


def _create_disabled_builtin(name: str) -> Any:
    def reject_call(*_: Any, **__: Any) -> None:
        raise CodeRejectedError(
            f"{name}() is not available in the sandbox; work on the input tables and assign `result`"
        )

    return reject_call


STAGE_BUILTINS: dict[str, Any] = {
    **{name: value for name, value in vars(builtins).items() if name not in ("__loader__", "__spec__")},
    **{name: _create_disabled_builtin(name) for name in DISABLED_BUILTINS},
    "getattr": lambda target, name, *default: getattr(target, _require_allowed_attribute(name), *default),
    "setattr": lambda target, name, value: setattr(_require_writable(target), _require_allowed_attribute(name), value),
    "delattr": lambda target, name: delattr(_require_writable(target), _require_allowed_attribute(name)),
    "_write_": _require_writable,
}
