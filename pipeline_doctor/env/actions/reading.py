"""Actions that show code and documents, which the prompt of a large pipeline omits."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from pipeline_doctor.env.actions.base import MAX_MESSAGE_LENGTH, MAX_NAME_LENGTH, Action, ActionResult
from pipeline_doctor.env.actions.fields import NameList
from pipeline_doctor.env.rendering import render_stage, render_table
from pipeline_doctor.schemas import RULES_TITLE

if TYPE_CHECKING:
    from pipeline_doctor.env.state import EpisodeState
    from pipeline_doctor.tasks.task import Task

MAX_SEARCH_MATCHES = 40
MAX_MATCH_LENGTH = 300
MAX_OMITTED_LIST_LENGTH = 500


class ReadStages(Action):
    """Shows the code, columns and documentation of stages or sources."""

    action_type: Literal["read_stages"] = "read_stages"
    stage_ids: NameList = Field(description="Stage ids or source names.")

    def apply(self, state: EpisodeState) -> ActionResult:
        task = state.task
        sections = {}
        name_by_document: dict[str, str] = {}
        for name in self.stage_ids:
            sections[name] = _describe_table(state, name)
            if document := task.documents_by_table.get(name):
                first_name = name_by_document.setdefault(document, name)
                sections[name] += f"\n{document}" if first_name == name else f"\nDocumentation: as for {first_name}."
        if rules := _list_unassigned_lines(task, [RULES_TITLE]):
            sections[RULES_TITLE] = "\n".join([f"# {RULES_TITLE}", *(line for _, line in rules)])
        shown_sections: list[str] = []
        remaining_length = MAX_MESSAGE_LENGTH - MAX_OMITTED_LIST_LENGTH - 100
        for index, section in enumerate(sections.values()):
            remaining_length -= len(section) + 2
            if remaining_length < 0 and shown_sections:
                omitted_names = ", ".join(list(sections)[index:])[:MAX_OMITTED_LIST_LENGTH]
                shown_sections.append(f"Omitted at the length limit; request fewer, or use search: {omitted_names}")
                break
            shown_sections.append(section)
        return ActionResult(state, "\n\n".join(shown_sections))


class Search(Action):
    """Lists the lines of stage code and documents that contain the text, ignoring case."""

    action_type: Literal["search"] = "search"
    text: str = Field(min_length=1, max_length=MAX_NAME_LENGTH, description="Literal text within one line.")

    def apply(self, state: EpisodeState) -> ActionResult:
        matches = [
            f"{location}: {_excerpt_line(line, offset)}"
            for location, line in _iter_lines(state)
            if (offset := line.lower().find(self.text.lower())) >= 0
        ]
        lines = matches[:MAX_SEARCH_MATCHES]
        if len(matches) > MAX_SEARCH_MATCHES:
            lines.append(f"{len(matches) - MAX_SEARCH_MATCHES:,} more matches are not shown. Use more specific text.")
        return ActionResult(state, "\n".join(lines) or f"No line contains {self.text!r}.")


def _describe_table(state: EpisodeState, name: str) -> str:
    run = state.pipeline_run
    summaries = run.table_summaries
    stage = next((stage for stage in run.stage_definitions if stage.stage_id == name), None)
    if stage is None:
        run.get_node(name)
        name = run.resolve_name(name, run.nodes)
        lines = [f"## {name}", render_table(summaries[name]) if name in summaries else "The table cannot be read."]
    else:
        lines = [render_stage(stage, run.stage_results[name], summaries.get(name))]
        lines += [f"Input {other}: {render_table(summaries[other])}" for other in stage.inputs if other in summaries]
    return "\n".join(lines)


def _iter_lines(state: EpisodeState) -> Iterator[tuple[str, str]]:
    """Yield `(location, line)`. A document line is located by its table if it has one, and else by its title."""
    task = state.task
    for stage in state.pipeline_run.stages:
        for line_number, line in enumerate(stage.code.splitlines(), 1):
            yield f"{stage.id}:{line_number}", line.strip()
    modules = {path: source for stage in state.pipeline_run.stages for path, source in stage.modules.items()}
    for path, source in modules.items():
        yield from ((f"{path}:{number}", line.strip()) for number, line in enumerate(source.splitlines(), 1))
    name_by_document = {text: name for name, text in task.documents_by_table.items()}
    for text, name in name_by_document.items():
        yield from ((f"{name} (documentation)", line) for line in text.splitlines())
    yield from _list_unassigned_lines(task, task.documents)


def _list_unassigned_lines(task: Task, titles: Iterable[str]) -> list[tuple[str, str]]:
    """Return `(title, line)` for each line of the documents `titles` that is in no table's documentation."""
    table_lines = {line for text in task.documents_by_table.values() for line in text.splitlines()}
    lines = ((title, line) for title in titles for line in task.documents.get(title, "").splitlines())
    return [(title, line) for title, line in lines if line and line not in table_lines]


def _excerpt_line(line: str, match_offset: int) -> str:
    """Return at most `MAX_MATCH_LENGTH` characters of `line` that include the match, with any cut marked."""
    start = max(min(match_offset - MAX_MATCH_LENGTH // 3, len(line) - MAX_MATCH_LENGTH), 0)
    end = start + MAX_MATCH_LENGTH
    return f"{'...' if start else ''}{line[start:end]}{'...' if end < len(line) else ''}"
