"""docs/python-api.md lists the same names as each module's `__all__`."""

import ast
import re
from importlib.util import find_spec
from pathlib import Path

API_PAGE = Path(__file__).resolve().parents[2] / "docs" / "python-api.md"


def read_exported_names(module_name):
    """Parse the module instead of importing it, because some modules need an optional dependency."""
    for node in ast.parse(Path(find_spec(module_name).origin).read_text()).body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
            return set(ast.literal_eval(node.value))
    return set()


def test_documented_names_equal_exported_names():
    rows = re.findall(r"^\| `(pipeline_doctor[\w.]*)` \| (.*?) \|", API_PAGE.read_text(), re.MULTILINE)
    documented_names = {module_name: set(re.findall(r"`(\w+)`", names)) for module_name, names in rows}
    assert len(documented_names) >= 15
    assert documented_names == {module_name: read_exported_names(module_name) for module_name in documented_names}
