"""The schema of `pipeline.yaml`, and the function that parses the file."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictFloat, StrictInt, ValidationError

from pipeline_doctor.pipelines.safe_yaml import read_yaml

MANIFEST_FILENAME = "pipeline.yaml"
FORMAT_VERSION = 1
MAX_BATCHES = 50
MAX_STAGES = 200
MAX_SOURCES = 200
MAX_REPORTED_ERRORS = 10
_UNION_MEMBER_PATTERN = re.compile(r"(list|dict|function-\w+|)\[.*\]|str|int|float")
"""Matches the parts of a Pydantic error location that name a union member instead of a manifest key."""

Identifier = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*$", max_length=64)]
PipelineName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$", max_length=64)]
Scalar = str | StrictInt | StrictFloat
"""The numbers are strict because YAML parses `NO` as false, which would be coerced to 0."""
Parameter = Scalar | dict[str, Scalar]


class ManifestEntry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Contract(ManifestEntry):
    """Constraints on a stage's output. They determine the displayed status and do not affect grading."""

    columns: list[str] = []
    not_null: list[str] = []
    unique: list[str] = []
    """The columns of one composite unique key."""
    range: dict[str, tuple[float | None, float | None]] = {}
    # The fingerprint hashes the repr. It hashes a field with `repr=False` separately, and only if it is set.
    unique_columns: list[str] = Field([], repr=False)
    """Columns in each of which no value other than null repeats."""
    accepted_values: dict[str, list[Scalar]] = Field({}, repr=False)
    """By column, the values other than null that it may hold."""
    relationships: dict[str, Annotated[str, Field(pattern=r"^\w+\..+")]] = Field({}, repr=False)
    """By column, the `table.column` that must hold each of its values other than null."""


class TableDoc(ManifestEntry):
    """The description of a table and of its columns."""

    description: str = ""
    columns: dict[str, str] = {}


class Source(TableDoc):
    """A source table: its documentation, its file and the reader options."""

    path: str | None = None
    table: str | None = None
    sheet: str | None = None
    separator: Annotated[str, Field(pattern=r"^[\t !#-~]$")] | None = None
    encoding: str | None = None
    header_row: Annotated[int, Field(ge=0)] | None = None
    """1-based row number; 0 if the file has no header."""
    footer_rows: Annotated[int, Field(ge=0)] | None = None
    names: list[str] | None = None
    decimal: Literal[".", ","] | None = None
    thousands: Literal[",", ".", " ", "'"] | None = None
    null_values: list[str] | dict[str, list[str]] | None = None
    types: dict[str, Literal["text", "integer", "float", "boolean", "datetime"]] = {}
    key: list[str] = []
    """The columns that together identify a source row."""
    # The fingerprint hashes the repr. It hashes a field with `repr=False` separately, and only if it is set.
    date_format: str | dict[str, str] | None = Field(None, repr=False)
    """A `strptime` format, for all date columns or by column."""
    total_rows: Literal["keep", "drop"] | None = Field(None, repr=False)


class OutputEntry(TableDoc):
    expected: str | None = None
    """The file with the table that `sources` should give."""


class BatchEntry(Source):
    """An entry of one batch: options for a source, or only `expected` for a published table."""

    expected: str | None = None


class StageEntry(ManifestEntry):
    id: Identifier
    inputs: list[Identifier] = Field(min_length=1)
    code: str
    engine: str | None = None
    contract: Contract | None = None


def _expand_path_shorthand(value: Any) -> Any:
    return {"path": value} if isinstance(value, str) else value


def _expand_output_shorthand(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
        raise ValueError("it must be a list of stage ids, or a mapping from each id to `description` and `columns`")
    return {name: {} for name in value}


def _wrap_in_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _parse_timestamp(value: Any) -> datetime | None:
    """Return `value` in UTC. A value without an offset is UTC, and a date is its midnight."""
    if value is None:
        return None
    try:
        timestamp = datetime.fromisoformat(value.isoformat() if isinstance(value, date) else str(value))
        return timestamp.astimezone(UTC) if timestamp.tzinfo else timestamp.replace(tzinfo=UTC)
    except ValueError, OverflowError:
        raise ValueError("it must be an ISO date or timestamp, such as 2025-01-31 or 2025-01-31T09:00:00Z") from None


SourceEntry = Annotated[Source, BeforeValidator(_expand_path_shorthand)]
BatchEntries = dict[Identifier, Annotated[BatchEntry, BeforeValidator(_expand_path_shorthand)]]
ColumnList = Annotated[list[str], BeforeValidator(_wrap_in_list), Field(min_length=1)]


class Link(ManifestEntry):
    """A foreign key. Each side lists its columns as `source.column`."""

    child_columns: ColumnList = Field(alias="from")
    parent_columns: ColumnList = Field(alias="to")


class Manifest(ManifestEntry):
    version: Literal[1] = 1
    name: PipelineName
    description: str = ""
    held_out: bool = False
    parameters: dict[Identifier, Annotated[list[Parameter], Field(min_length=1)]] = {}
    sources: dict[Identifier, SourceEntry] = Field(min_length=1, max_length=MAX_SOURCES)
    stages: list[StageEntry] = Field(min_length=1, max_length=MAX_STAGES)
    outputs: Annotated[dict[Identifier, OutputEntry], BeforeValidator(_expand_output_shorthand)] = Field(min_length=1)
    rules: dict[Identifier, str] = {}
    ticket: str = ""
    as_of: Annotated[datetime | None, BeforeValidator(_parse_timestamp)] = None
    links: list[Link] = []
    holdout: Annotated[float, Field(gt=0, lt=1)] | None = None
    allow_columns: Annotated[list[str], BeforeValidator(_wrap_in_list)] = []
    mask_columns: Annotated[list[str], BeforeValidator(_wrap_in_list)] = []
    incident: dict[Identifier, str] = {}
    """By stage id, the file with the stage's code before a fix."""
    split_by: ColumnList | dict[Identifier, ColumnList] | None = None
    batches: list[Annotated[BatchEntries, Field(min_length=1)]] = Field([], max_length=MAX_BATCHES)


def read_manifest(path: Path) -> Manifest:
    """Parse the manifest at `path`. Raise `ValueError` or `yaml.YAMLError` if it is invalid."""
    return parse_manifest(read_yaml(path))


def parse_manifest(content: Any) -> Manifest:
    """Validate `content` against the schema. Raise `ValueError`, with one message for each invalid entry."""
    if not isinstance(content, dict):
        raise ValueError("it must be a mapping with `name`, `sources`, `stages` and `outputs`")
    if isinstance(version := content.get("version"), int) and version > FORMAT_VERSION:
        raise ValueError(f"version: format {version} is newer than {FORMAT_VERSION}; upgrade Pipeline Doctor")
    try:
        return Manifest.model_validate(content)
    except ValidationError as error:
        raise ValueError(_format_validation_error(error)) from None


def _format_validation_error(error: ValidationError) -> str:
    """Keep one message for each innermost entry. Pydantic reports one for each union member that it tried."""
    messages: dict[str, str] = {}
    for detail in error.errors():
        entry = ".".join(str(part) for part in detail["loc"] if not _UNION_MEMBER_PATTERN.fullmatch(str(part)))
        messages.setdefault(entry, _format_error_detail(detail))
    innermost = (
        f"{entry}: {message}"
        for entry, message in messages.items()
        if not any(other.startswith(f"{entry}.") for other in messages)
    )
    return "; ".join(islice(innermost, MAX_REPORTED_ERRORS))


def _format_error_detail(detail: Mapping[str, Any]) -> str:
    match detail["type"]:
        case "extra_forbidden":
            return "unknown key"
        case "string_pattern_mismatch" if detail["loc"][-1] == "separator":
            return 'it must be one ASCII character other than a double quote; write a tab as "\\t", in double quotes'
        case "string_pattern_mismatch" if "relationships" in detail["loc"]:
            return f"{detail['input']!r} must have the form table.column"
        case "string_pattern_mismatch":
            return f"{detail['input']!r} must start with a letter and contain only letters, digits and underscores"
        case "string_type" if not isinstance(detail["input"], list | dict):
            return "it must be text; put the value in quotes"
        case "model_type" if detail["loc"][0] in ("sources", "batches"):
            return "it must be a path, or a mapping with `path`"
        case "model_type" | "dict_type":
            return "it must be a mapping, as in {key: value}"
        case "list_type":
            return "it must be a list, as in [a, b]"
    return str(detail["msg"]).removeprefix("Value error, ")
