"""Parses a Python stage with its helper modules, and decides whether it is a script or a function."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from pipeline_doctor.engines.policy import HELPER_PACKAGE, STAGE_FILENAME, CodeRejectedError, ParsedStage, compile_tree

_MAIN_GUARDS = ("__name__ == '__main__'", "'__main__' == __name__")


@dataclass(frozen=True)
class PythonProgram:
    stage: ParsedStage
    entry_point: str | None = None
    """The function whose return value is the result, if the code is not a script that assigns `result`."""
    helpers: Mapping[str, ParsedStage] = field(default_factory=dict)
    """By path, such as `lib/text.py`."""
    helper_names: frozenset[str] = frozenset()
    """The top-level names under which the helpers are imported."""


def get_helper_filename(path: str) -> str:
    return f"{HELPER_PACKAGE}/{path}"


def parse_program(code: str, modules: Mapping[str, str] | None = None, *, is_stage: bool = True) -> PythonProgram:
    """Compile `code` and `modules`. Raise `CodeRejectedError` if one violates the policy. A query is a script."""
    return _parse_program(code, tuple((modules or {}).items()), is_stage)


@lru_cache(maxsize=64)
def _parse_program(code: str, modules: tuple[tuple[str, str], ...], is_stage: bool) -> PythonProgram:
    helper_names = frozenset(path.removesuffix(".py").partition("/")[0] for path, _ in modules)
    tree = ast.parse(code, STAGE_FILENAME)
    entry_point = _find_entry_point(tree) if is_stage else None
    stage = compile_tree(_remove_main_guard(tree) if entry_point else tree, STAGE_FILENAME, helper_names)
    helpers = {path: _parse_helper(path, source, helper_names) for path, source in modules}
    return PythonProgram(stage=stage, entry_point=entry_point, helpers=helpers, helper_names=helper_names)


@lru_cache(maxsize=64)
def _parse_helper(path: str, source: str, helper_names: frozenset[str]) -> ParsedStage:
    filename = get_helper_filename(path)
    try:
        return compile_tree(_remove_main_guard(ast.parse(source, filename)), filename, helper_names)
    except SyntaxError as error:
        raise CodeRejectedError(f"{path}: Line {error.lineno}: SyntaxError: {error.msg}") from None
    except CodeRejectedError as error:
        raise CodeRejectedError(f"{path}: {error}") from None


def _is_main_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and not statement.orelse and ast.unparse(statement.test) in _MAIN_GUARDS


def _remove_main_guard(tree: ast.Module) -> ast.Module:
    return ast.Module([statement for statement in tree.body if not _is_main_guard(statement)], [])


def _find_entry_point(tree: ast.Module) -> str | None:
    """Return the public function that nothing else calls, unless the code assigns `result`."""
    functions = [statement for statement in tree.body if isinstance(statement, ast.FunctionDef)]
    if not functions or any(map(_assigns_result, reversed(tree.body))):
        return None
    # A function without parameters, typically `main`, reads and writes files and is not part of the stage.
    candidates = [
        function
        for function in functions
        if not function.name.startswith("_")
        and (function.args.args or function.args.kwonlyargs or function.args.posonlyargs)
    ]
    if any(function.name == "transform" for function in candidates):
        return "transform"
    used_names = {
        node.id
        for statement in _remove_main_guard(tree).body
        if statement in candidates or statement not in functions or statement.name.startswith("_")
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and node.id != getattr(statement, "name", None)
    }
    names = [function.name for function in candidates if function.name not in used_names]
    if len(names) > 1:
        raise CodeRejectedError(
            f"the code must assign a DataFrame to `result`, or name one of {', '.join(names)} `transform`"
        )
    return names[0] if names else None


def _assigns_result(statement: ast.stmt) -> bool:
    """Return whether `statement` binds the global `result`. A main guard that reads files does not count."""
    if _is_main_guard(statement) and ".read_" in ast.unparse(statement):
        return False
    return any(
        isinstance(node, ast.Name) and node.id == "result" and isinstance(node.ctx, ast.Store)
        for node in _walk_global_scope(statement)
    ) or any(isinstance(node, ast.Global) and "result" in node.names for node in ast.walk(statement))


def _walk_global_scope(node: ast.AST) -> Iterator[ast.AST]:
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _walk_global_scope(child)
