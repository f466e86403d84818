"""The documents of a repair task."""

from collections.abc import Container, Iterable, Mapping

from pipeline_doctor.graders.comparison import ABSOLUTE_TOLERANCE
from pipeline_doctor.pipelines.manifest import TableDoc
from pipeline_doctor.pipelines.model import Pipeline
from pipeline_doctor.schemas import PUBLISHED_TABLES_TITLE, RULES_TITLE, SOURCES_TITLE
from pipeline_doctor.tasks.evidence.model import Evidence

GRADING_TITLE = "Grading"
GRADING_TEXT = (
    "The pipeline is run on this data and on hidden batches, which contain the same kinds of cases. The task is solved "
    "when every published table is correct on all of them. Row order, column order and storage type are ignored; "
    "duplicates, nulls, letter case and column names are compared. Numbers must match to within "
    f"{ABSOLUTE_TOLERANCE:g}. A stage can read only its listed inputs. There may be several faults, in the code or in "
    "how it handles the data, and the ticket reports only one symptom. A passing stage can still be wrong. Some "
    "business rules exist only in the code, so change only what contradicts the documents or the data. If the ticket "
    "is a false alarm, change nothing and finish."
)
BRIEF_GRADING_TEXT = (
    "Every published table must be correct on this data and on hidden batches. Row order is ignored. Change only code "
    "that contradicts the documents or the data. If nothing does, finish."
)


def build_documents(
    pipeline: Pipeline,
    *,
    evidence: Evidence,
    notices: Iterable[str],
    alerts: Iterable[str],
    brief: bool = False,
    rules_text: str | None = None,
) -> dict[str, str]:
    """Return the non-empty documents by title, in prompt order.

    `brief` selects the short grading text. `rules_text`, if given, replaces the sorted list of `pipeline.rules`.
    """
    documents = {
        GRADING_TITLE: BRIEF_GRADING_TEXT if brief else GRADING_TEXT,
        PUBLISHED_TABLES_TITLE: f"{pipeline.description.strip()}\n{describe_tables(pipeline.outputs)}".strip(),
        SOURCES_TITLE: describe_tables(pipeline.sources),
        RULES_TITLE: _format_bullet_list(sorted(pipeline.rules.values())) if rules_text is None else rules_text,
        **evidence.documents,
        "Upstream change notices": _format_bullet_list(notices),
        "Monitoring alerts": _format_bullet_list(alerts),
    }
    return {title: text for title, text in documents.items() if text}


def split_table_documents(documents: Mapping[str, str], table_names: Container[str]) -> dict[str, str]:
    """Return the part of `documents` that `describe_tables` wrote for each of `table_names`."""
    table_documents: dict[str, str] = {}
    for title in (SOURCES_TITLE, PUBLISHED_TABLES_TITLE):
        current_name = None
        for line in documents.get(title, "").splitlines():
            if line.startswith("`") and (name := line[1:].partition("`:")[0]) in table_names:
                current_name = name
                table_documents[name] = line
            elif current_name is not None:
                table_documents[current_name] += f"\n{line}"
    return table_documents


def _format_bullet_list(items: Iterable[str]) -> str:
    return "\n".join(f"- {' '.join(item.split())}" for item in items)


def describe_tables(tables: Mapping[str, TableDoc]) -> str:
    lines = []
    for name, doc in tables.items():
        if doc.description or doc.columns:
            lines.append(f"`{name}`: {' '.join(doc.description.split())}")
            lines += [f"- {column}: {' '.join(text.split())}" for column, text in doc.columns.items()]
    return "\n".join(lines)
