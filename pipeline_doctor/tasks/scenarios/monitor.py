"""Detects the data quality issues in a scenario's current tables, on the visible batch."""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.graders.rubric.grader import is_requirement_met
from pipeline_doctor.graders.rubric.memoization import MemoCache, memoize_by_data, memoize_per_runner
from pipeline_doctor.graders.rubric.table_scorer import RowPairing, TableScorer, get_type_name
from pipeline_doctor.schemas import MAX_SHOWN_COLUMNS, Findings, Issue, IssueType, Quality, Severity
from pipeline_doctor.table_versions import create_query_node
from pipeline_doctor.tasks.scenarios.config import QualityCheck, ScenarioConfig
from pipeline_doctor.tasks.task import FindingsMonitor, RunView

MAX_SHOWN_ROWS = 10
MAX_SCHEMA_LENGTH = 8_000
MAX_SCHEMA_STATEMENTS = 200
SCHEMA_QUERY = (
    f"SELECT sql FROM sqlite_master WHERE sql IS NOT NULL AND name NOT GLOB 'sqlite_*' LIMIT {MAX_SCHEMA_STATEMENTS}"
)
ISSUE_TYPES_BY_METRIC = {
    "completeness": ("missing",),
    "consistency": ("format",),
    "validity": ("outlier", "type_error"),
    "uniqueness": ("duplicate",),
}


class InitialFindingsCache:
    """Wraps a monitor and caches its findings at reset, which are the same in every episode of a task."""

    def __init__(self, monitor: FindingsMonitor) -> None:
        self._monitor = monitor
        self._initial_findings: Findings | None = None

    def compute_findings(self, run: RunView, previous: Findings) -> Findings:
        if previous.model_fields_set:
            return self._monitor.compute_findings(run, previous)
        if self._initial_findings is None:
            self._initial_findings = self._monitor.compute_findings(run, previous)
        return self._initial_findings.model_copy(deep=True)


class DatabaseMonitor:
    """Reports the database schema and the rubric requirements that it does not meet."""

    def __init__(self, scenario: ScenarioConfig) -> None:
        self._rubric = scenario.rubric

    def compute_findings(self, run: RunView, previous: Findings) -> Findings:
        database = run.database_node
        table = run.runner.fetch_table(create_query_node(database, SCHEMA_QUERY)) if database else None
        statements = table[0][:MAX_SCHEMA_STATEMENTS].to_pylist() if table is not None and table.num_columns else []
        return Findings(
            schema_dump="\n".join(f"{statement};" for statement in statements)[:MAX_SCHEMA_LENGTH],
            detected_issues=[
                f"{item.table}: {item.unmet}"
                for item in self._rubric
                if item.requires and database and item.table in run.table_summaries
                if not is_requirement_met(item.requires, database, run.runner)
            ],
        )


@dataclass(frozen=True, kw_only=True)
class _TableReport:
    issues: list[Issue]
    schema: dict[str, str] | None
    """None if the table does not exist."""
    metrics: dict[str, float]


@dataclass(frozen=True)
class _Violation:
    type: IssueType
    description: str
    column: str | None = None
    severity: Severity = "critical"
    row_mask: np.ndarray | None = None
    """The affected rows. None means all rows."""


class TableMonitor:
    """Reports schema mismatches, failed checks and data loss in the target tables."""

    def __init__(self, scenario: ScenarioConfig, scorers: Mapping[str, TableScorer]) -> None:
        """`scorers` are those of the visible batch. They are used only to count lost rows and values."""
        self._scenario = scenario
        self._scorers = scorers

    def compute_findings(self, run: RunView, previous: Findings) -> Findings:
        scenario = self._scenario
        reports = {name: self._get_report(run, name) for name in scenario.targets}
        issues = {issue.issue_id: issue for report in reports.values() for issue in report.issues}
        findings = Findings(
            severity=scenario.severity,
            alerts=scenario.alerts,
            schema_expected={name: dict(target.columns) for name, target in scenario.targets.items()},
            schema_actual={name: report.schema for name, report in reports.items() if report.schema is not None},
            detected_issues=[f"{issue.table}: {issue.description}" for issue in issues.values()],
        )
        if scenario.issue_registry:
            (report,) = reports.values()
            resolved = {issue.issue_id: _resolve_issue(issue, report) for issue in previous.issue_registry or ()}
            findings.issue_registry = list((resolved | issues).values())
            findings.quality = Quality(**report.metrics)
        return findings

    def _get_report(self, run: RunView, table_name: str) -> _TableReport:
        node = run.table_nodes.get(table_name)
        scorer = self._scorers[table_name]
        source = run.sources[self._scenario.get_source_name(scorer.target.source or table_name)]

        def build_report() -> _TableReport:
            table = run.runner.fetch_table(node) if node else None
            return self._inspect_table(
                table_name, table, source.row_count, memoize_per_runner(run.runner, scorer, dict)
            )

        return memoize_per_runner(run.runner, (table_name, node and node.key), build_report)

    def _inspect_table(
        self, table_name: str, table: pa.Table | None, source_row_count: int, memo: MemoCache
    ) -> _TableReport:
        """`source_row_count` is the number of source rows that have arrived."""
        if table is None:
            violation = _Violation("schema", "no such table yet, or one of its stages is failing")
            metrics = dict.fromkeys(ISSUE_TYPES_BY_METRIC, 0.0)
            return _TableReport(issues=[_build_issue(table_name, violation, 0)], schema=None, metrics=metrics)
        schema = {field.name: get_type_name(field.type) for field in table.schema}
        violations = [*self._check_schema(table_name, schema), *self._run_checks(table_name, table, memo)]
        reported_columns = {violation.column for violation in violations if violation.type == "missing"}
        violations += _detect_data_loss(self._scorers[table_name], table, source_row_count, reported_columns, memo)
        return _TableReport(
            issues=[_build_issue(table_name, violation, table.num_rows) for violation in violations],
            schema=dict(list(schema.items())[:MAX_SHOWN_COLUMNS]),
            metrics={
                metric: _compute_valid_share(violations, issue_types, table.num_rows)
                for metric, issue_types in ISSUE_TYPES_BY_METRIC.items()
            },
        )

    def _run_checks(self, table_name: str, table: pa.Table, memo: MemoCache) -> Iterator[_Violation]:
        for check in self._scenario.checks:
            if check.table != table_name or check.column not in (None, *table.column_names):
                continue
            columns = table.select([check.column]) if check.column else table
            row_mask = memoize_by_data(memo, check, columns, partial(_find_violating_rows, check, columns))
            if row_mask.any():
                description = f"{row_mask.sum():,} rows {check.rule}"
                yield _Violation(check.type, description, check.column, severity=check.severity, row_mask=row_mask)

    def _check_schema(self, table_name: str, schema: Mapping[str, str]) -> Iterator[_Violation]:
        expected_schema = self._scenario.targets[table_name].columns
        for column, expected_type in expected_schema.items():
            if column not in schema:
                yield _Violation("schema", f"the column {column} is missing", column)
            elif schema[column] != expected_type:
                yield _Violation("type_error", f"{column} is {schema[column]}, not {expected_type}", column)
        if extra_columns := [column for column in schema if column not in expected_schema]:
            yield _Violation("schema", f"unexpected columns: {', '.join(extra_columns)[:300]}", severity="minor")


def _resolve_issue(issue: Issue, report: _TableReport) -> Issue:
    """Mark `issue` resolved, unless its table or column no longer exists and so cannot be checked."""
    if report.schema is None or (issue.column is not None and issue.column not in report.schema):
        return issue
    return issue.model_copy(update={"resolved": True, "rows": [], "row_count": 0})


def _detect_data_loss(
    scorer: TableScorer,
    table: pa.Table,
    source_row_count: int,
    reported_columns: Container[str | None],
    memo: MemoCache,
) -> Iterator[_Violation]:
    """Yield violations for valid values and rows that were removed. Nulls in `reported_columns` are skipped."""
    pairing = RowPairing(scorer, table, memo)
    for column in scorer.expected.column_names:
        if column not in table.column_names or column in reported_columns or not table[column].null_count:
            continue
        had_value = scorer.source_value_masks[column][pairing.expected_indices]
        if nulled_count := (had_value & ~pairing.get_non_null_mask(column)).sum():
            description = f"over-cleaning: {nulled_count:,} good rows have lost their {column}, now null"
            yield _Violation("over_cleaning", description, column)
    arrived_indices = scorer.get_arrived_row_indices(source_row_count)
    if lost_count := np.isin(arrived_indices, pairing.expected_indices, invert=True).sum():
        yield _Violation("over_cleaning", f"over-cleaning: {lost_count:,} rows that should have been kept are missing")


def _compute_valid_share(violations: Iterable[_Violation], issue_types: Container[str], row_count: int) -> float:
    """Return the fraction of rows that have no violation of `issue_types`."""
    invalid_mask = np.zeros(row_count, bool)
    for violation in violations:
        if violation.type in issue_types:
            invalid_mask |= True if violation.row_mask is None else violation.row_mask
    return float(1 - invalid_mask.mean()) if row_count else 0.0


def _build_issue(table_name: str, violation: _Violation, row_count: int) -> Issue:
    row_indices = np.flatnonzero([] if violation.row_mask is None else violation.row_mask)
    return Issue(
        issue_id=".".join(filter(None, (table_name, violation.column, violation.type))),
        issue_type=violation.type,
        table=table_name,
        column=violation.column,
        rows=list(map(int, row_indices[:MAX_SHOWN_ROWS])),
        row_count=row_count if violation.type == "type_error" else len(row_indices),
        severity=violation.severity,
        description=violation.description,
        resolved=False,
    )


def _find_violating_rows(check: QualityCheck, table: pa.Table) -> np.ndarray:
    """Return a mask of the rows that fail `check`. `table` contains only the checked columns."""
    if check.type == "duplicate":
        codes = (column.combine_chunks().dictionary_encode("encode").indices.to_numpy() for column in table.columns)
        return pd.DataFrame(dict(enumerate(codes)), index=range(table.num_rows)).duplicated().to_numpy()
    column = table[0]
    if check.type == "missing":
        return column.is_null().to_numpy()
    if check.type == "format":
        if get_type_name(column.type) != "str":
            return np.zeros(table.num_rows, bool)
        return ~pc.match_substring_regex(column, f"^(?:{check.pattern})$").fill_null(True).to_numpy()
    if get_type_name(column.type) not in ("int64", "float64", "str"):
        return np.zeros(table.num_rows, bool)
    values = pd.to_numeric(column.to_pandas(), errors="coerce").astype("float64")
    lower_bound, upper_bound = check.range or _compute_iqr_bounds(values)
    return ((values < lower_bound) | (values > upper_bound)).to_numpy()


def _compute_iqr_bounds(values: pd.Series) -> tuple[float, float]:
    q1, q3 = values[np.isfinite(values)].quantile([0.25, 0.75])
    return q1 - 1.5 * (q3 - q1), q3 + 1.5 * (q3 - q1)
