"""The requests that an owner sends to a worker, and the fields of the replies."""

import json
from dataclasses import dataclass
from typing import Any, ClassVar, TypedDict, get_args

type Contract = dict[str, Any]
"""A stage's contract as JSON, with the fields of `pipelines.manifest.Contract`."""


@dataclass(frozen=True)
class LoadRequest:
    """Store the payload, a serialized table or database, under `key`."""

    kind: ClassVar = "load"
    key: str


@dataclass(frozen=True)
class EvictRequest:
    """Free the tables and databases stored under `keys`."""

    kind: ClassVar = "evict"
    keys: list[str]


@dataclass(frozen=True)
class CodeRequest:
    """The fields of the requests that execute code. `inputs` maps each table name to its key."""

    engine: str
    code: str
    inputs: dict[str, str]
    max_rows: int
    as_of_microseconds: int | None
    """The time since the Unix epoch at which the clock is frozen. None for the system clock."""
    modules: dict[str, str]
    """The source of each helper module, by path."""


@dataclass(frozen=True)
class RunRequest(CodeRequest):
    """Run a stage and store its output under `key`. If the worker is then dirty, the reply's payload is the output."""

    kind: ClassVar = "run"
    key: str
    contract: Contract | None
    max_bytes: int


@dataclass(frozen=True)
class QueryRequest(CodeRequest):
    """Run read-only code and format its result."""

    kind: ClassVar = "query"


@dataclass(frozen=True)
class InspectRequest:
    """Profile a table, or one column of it."""

    kind: ClassVar = "inspect"
    key: str
    column: str | None
    contract: Contract | None


@dataclass(frozen=True)
class ChangesRequest:
    """Describe the differences between two versions of a table."""

    kind: ClassVar = "changes"
    before_key: str
    after_key: str


@dataclass(frozen=True)
class AuditRequest:
    """Count a table's duplicate rows and nulls."""

    kind: ClassVar = "audit"
    key: str


@dataclass(frozen=True)
class RelationshipRequest:
    """Check that each value of `column` occurs in `parent`, a `table.column` whose table has `parent_key`."""

    kind: ClassVar = "relationship"
    key: str
    column: str
    parent_key: str
    parent: str


@dataclass(frozen=True)
class FetchRequest:
    """Return a table as plain Arrow buffers."""

    kind: ClassVar = "fetch"
    key: str
    max_bytes: int


@dataclass(frozen=True)
class FingerprintRequest:
    """Hash a table's values, labels and dtypes."""

    kind: ClassVar = "fingerprint"
    key: str


@dataclass(frozen=True)
class SerializeRequest:
    """Return a payload for `LoadRequest`, or an empty one if no lossless serialization fits in `max_bytes`."""

    kind: ClassVar = "serialize"
    key: str
    max_bytes: int


type WorkerRequest = (
    LoadRequest
    | EvictRequest
    | RunRequest
    | QueryRequest
    | InspectRequest
    | ChangesRequest
    | AuditRequest
    | RelationshipRequest
    | FetchRequest
    | FingerprintRequest
    | SerializeRequest
)

REQUEST_TYPES = {request_type.kind: request_type for request_type in get_args(WorkerRequest.__value__)}


class ProfileFields(TypedDict):
    """The worker's side of `schemas.ColumnProfile`."""

    name: str
    dtype: str
    null_count: int
    distinct_count: int
    summary: str


class PreviewFields(TypedDict):
    """The worker's side of `schemas.TablePreview`."""

    caption: str
    row_count: int
    column_count: int
    columns: list[str]
    rows: list[list[str]]
    profiles: list[ProfileFields]


class ReplyFields(TypedDict, total=False):
    """The worker's side of `process.WorkerReply`, which validates it. `payload` is sent after the JSON header."""

    error: str
    printed: str
    text: str
    table: PreviewFields
    row_count: int
    dtypes: dict[str, str]
    reshaped: bool
    violations: list[str]
    layout: list[tuple[str, str, list[int]]]
    reads_clock: bool
    is_dirty: bool
    payload: list[Any]


def encode_request(request: WorkerRequest) -> dict[str, Any]:
    return {"kind": request.kind, **vars(request)}


def decode_request(header: bytearray) -> WorkerRequest:
    fields = json.loads(header)
    request: WorkerRequest = REQUEST_TYPES[fields.pop("kind")](**fields)
    return request
