"""Formats the report of `import dbt`."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from pipeline_doctor.importers.dbt.project import ImportReport
from pipeline_doctor.importers.dbt.translation import DUCKDB_DIALECT
from pipeline_doctor.pipelines.model import escape_unprintable


def format_import_report(report: ImportReport, directory: Path) -> str:
    return "\n".join(escape_unprintable(line, keep="") for line in _generate_lines(report, directory))


def _generate_lines(report: ImportReport, directory: Path) -> Iterator[str]:
    def get_reasons(*statuses: str) -> dict[str, str]:
        return {name: result.reason for name, result in report.models.items() if result.status in statuses}

    imported_count = len(report.models) - len(get_reasons("skipped"))
    yield f"Wrote the pipeline {report.pipeline_name} to {directory}."
    yield f"Models imported: {imported_count} of {len(report.models)}. Sources: {len(report.source_names)}."
    yield f"Published: {', '.join(report.published_names)}."
    matching_count = len(get_reasons("matches"))
    yield f"Models equal to their built table: {matching_count}. Not compared: {len(get_reasons('unchecked'))}."
    yield from _format_section("Models not imported", get_reasons("skipped"))
    yield from _format_section("Imported, but failing or unlike the built table", get_reasons("raises", "differs"))
    if report.dialect != DUCKDB_DIALECT:
        title = f"Translated from {report.dialect} and NOT compared, so their results may differ from the warehouse's"
        yield from _format_section(title, get_reasons("unchecked"))
    omitted_columns = {name: ", ".join(columns) for name, columns in report.omitted_columns.items()}
    yield from _format_section("Source columns left out because of their types", omitted_columns)
    yield from _format_section("Hooks", dict.fromkeys(report.names_with_hooks, "its hooks and sql_header are not run"))
    yield from _format_section("Tests not imported", report.skipped_tests)
    yield from _format_section("Model files that a repair cannot patch", report.unmappable_models)


def _format_section(title: str, reasons: Mapping[str, str]) -> Iterator[str]:
    if reasons:
        yield ""
        yield f"{title}:"
        yield from (f"  {name}: {reason}" for name, reason in reasons.items())
