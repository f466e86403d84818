"""Imports a stage's helper modules from memory. Each run executes them again, so they keep no state."""

import builtins
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from pipeline_doctor.engines.policy import HELPER_PACKAGE, STAGE_BUILTINS
from pipeline_doctor.engines.python_program import PythonProgram


class _HelperImporter:
    """A meta path finder and loader for the modules of `HELPER_PACKAGE`."""

    def __init__(self, program: PythonProgram) -> None:
        self._program = program
        self.builtins = {**STAGE_BUILTINS, "__import__": self._import_module}

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        package, *parts = name.split(".")
        if package != HELPER_PACKAGE:
            return None
        path = "/".join(parts)
        is_package = not parts or any(helper_path.startswith(f"{path}/") for helper_path in self._program.helpers)
        origin = f"{path}/__init__.py" if is_package else f"{path}.py"
        if not is_package and origin not in self._program.helpers:
            return None
        return ModuleSpec(name, self, origin=origin, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Use the default module type."""

    def exec_module(self, module: ModuleType) -> None:
        if module.__spec__ and (helper := self._program.helpers.get(module.__spec__.origin or "")):
            vars(module)["__builtins__"] = self.builtins
            exec(helper.bytecode, vars(module))

    def _import_module(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        top_name = name.partition(".")[0]
        is_relative_to_stage = level and globals["__name__"].partition(".")[0] != HELPER_PACKAGE
        if not is_relative_to_stage and (level or top_name not in self._program.helper_names):
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{HELPER_PACKAGE}.{name}".rstrip("."), fromlist=fromlist)
        return module if fromlist else sys.modules[f"{HELPER_PACKAGE}.{top_name}"]


@contextmanager
def provide_helpers(program: PythonProgram) -> Iterator[dict[str, Any]]:
    """Yield the builtins of a run of `program`, whose `import` statements then find its helpers."""
    if not program.helpers:
        yield dict(STAGE_BUILTINS)
        return
    importer: Any = _HelperImporter(program)
    sys.meta_path.insert(0, importer)
    try:
        yield importer.builtins
    finally:
        sys.meta_path.remove(importer)
        for name in [name for name in sys.modules if name.startswith(HELPER_PACKAGE)]:
            del sys.modules[name]
