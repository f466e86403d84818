"""Documentation examples run, links resolve, and generated pages match the code."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from pipeline_doctor.cli.main import app
from scripts.generate_docs import render_pages

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/*/*.md"))]
EXAMPLES = {page: code for page in PAGES if (code := re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))}


def get_relative_path(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", EXAMPLES, ids=get_relative_path)
def test_the_python_examples_run(page, tmp_path):
    script = "\n".join(EXAMPLES[page])
    process = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr


@pytest.mark.parametrize("page", PAGES, ids=get_relative_path)
def test_relative_links_resolve(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page_and_command():
    readme = (ROOT / "README.md").read_text()
    commands = [command.name or command.callback.__name__ for command in app.registered_commands]
    assert [name for name in commands if not re.search(rf"`{name}\b", readme)] == []
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


def test_generated_pages_are_current():
    assert [path.name for path, text in render_pages().items() if path.read_text() != text] == [], "run `make docs`"
