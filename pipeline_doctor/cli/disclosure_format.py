"""Formats the part of `check` that lists what a model is sent."""

from collections.abc import Iterator

from pipeline_doctor.tasks.custom.disclosure import Disclosure
from pipeline_doctor.tasks.custom.privacy.surrogates import Treatment

TREATMENT_LABELS = {
    Treatment.REAL: "real values",
    Treatment.MASKED: "masked values",
    Treatment.ENCODED: "only which values are null or equal",
    Treatment.WITHHELD: "name and type only",
}


def format_disclosure(disclosure: Disclosure) -> Iterator[tuple[str, int]]:
    """Yield each paragraph with its indentation."""
    for name, source in disclosure.sources.items():
        yield f"{name}: up to {source.shown_row_count:,} of {source.row_count:,} rows", 2
        for treatment, label in TREATMENT_LABELS.items():
            if columns := [column for column, actual in source.columns.items() if actual == treatment]:
                yield f"{label}: {', '.join(columns)}", 4
    yield f"code, with its comments: {', '.join(disclosure.code_files)}", 2
    yield f"from the manifest: {', '.join(['names', *disclosure.manifest_entries])}", 2
    yield "what the stages compute and print from those rows", 2
    for finding in disclosure.secrets:
        yield f"WARNING: likely secret in {finding.location}, line {finding.line_number}: {finding.kind}", 2
