"""Holds a worker's tables by key and executes requests on them."""

import gc
from typing import Any, assert_never

import pandas as pd

from pipeline_doctor.engines import columns, database_executor, pandas_executor
from pipeline_doctor.engines.columns import WorkerTable
from pipeline_doctor.engines.database import SQLITE_HEADER, DatabaseImage
from pipeline_doctor.engines.policy import CodeRejectedError, EngineCorruptedError
from pipeline_doctor.engines.python_program import parse_program
from pipeline_doctor.engines.registry import get_engine
from pipeline_doctor.sandbox import protocol
from pipeline_doctor.sandbox.protocol import ReplyFields
from pipeline_doctor.sandbox.worker import contracts, describe, fingerprint, frame_transfer, side_effects

MAX_COLUMN_COUNT = 1_000
MAX_NAME_LENGTH = 200
SCRIPT_PREVIEW_ROW_COUNT = 10


class RequestHandler:
    def __init__(self) -> None:
        self._tables: dict[str, WorkerTable] = {}
        self._databases: dict[str, DatabaseImage] = {}
        self.stateful_reference: str | None = None
        """The name through which executed code may have changed shared state. Once it is set, the worker is dirty."""

    def handle_request(self, request: protocol.WorkerRequest, payload: bytearray) -> ReplyFields:
        match request:
            case protocol.LoadRequest(key):
                return self._load_payload(key, payload)
            case protocol.EvictRequest(keys):
                return self._evict_keys(keys)
            case protocol.RunRequest():
                return (
                    self._run_script(request)
                    if get_engine(request.engine).returns_database
                    else self._run_stage(request)
                )
            case protocol.QueryRequest():
                return self._run_query(request)
            case protocol.InspectRequest():
                return self._inspect_table(request)
            case protocol.ChangesRequest(before_key, after_key):
                return {"text": describe.format_changes(self._tables[before_key], self._tables[after_key])}
            case protocol.AuditRequest(key):
                return {"text": describe.format_audit(self._tables[key])}
            case protocol.RelationshipRequest(key, column, parent_key, parent):
                tables = self._tables
                return {"violations": contracts.check_relationship(tables[key], column, tables[parent_key], parent)}
            case protocol.FetchRequest(key, max_bytes):
                return self._fetch_table(key, max_bytes)
            case protocol.FingerprintRequest(key):
                return {"text": fingerprint.compute_fingerprint(self._tables[key])}
            case protocol.SerializeRequest(key, max_bytes):
                return self._serialize_output(key, max_bytes)
            case _:
                assert_never(request)

    def _load_payload(self, key: str, payload: bytearray) -> ReplyFields:
        if payload.startswith(SQLITE_HEADER):
            self._databases[key] = DatabaseImage(bytes(payload))
        else:
            self._tables[key] = frame_transfer.import_table(payload)
        return {}

    def _evict_keys(self, keys: list[str]) -> ReplyFields:
        may_have_cycles = any(_holds_python_objects(self._tables[key]) for key in keys if key in self._tables)
        for key in keys:
            self._tables.pop(key, None)
            self._databases.pop(key, None)
        if may_have_cycles:
            gc.collect()
        return {}

    def _run_stage(self, request: protocol.RunRequest) -> ReplyFields:
        table = _validate_result(self._execute_code(request), request.max_rows)
        reply: ReplyFields = {
            "row_count": table.row_count,
            "dtypes": {
                columns.escape_surrogates(name): dtype[:MAX_NAME_LENGTH] for name, dtype in table.dtypes.items()
            },
            "reshaped": table.is_reshaped,
            "violations": contracts.find_violations(table, request.contract) if request.contract else [],
        }
        if self.stateful_reference:
            reply["payload"] = [self._export_output(table, request.max_bytes)]
        self._tables[request.key] = table
        return reply

    def _export_output(self, table: WorkerTable, max_bytes: int) -> Any:
        try:
            return frame_transfer.export_frame(table.frame, max_bytes)
        except CodeRejectedError as error:
            raise CodeRejectedError(
                f"the code uses `{self.stateful_reference}`, so `result` has to be copied to a fresh worker, "
                f"but it cannot be copied: {error}"
            ) from None

    def _run_script(self, request: protocol.RunRequest) -> ReplyFields:
        reply: ReplyFields = {}

        def format_table(frame: pd.DataFrame) -> str:
            reply["table"] = describe.preview_head(WorkerTable(frame), SCRIPT_PREVIEW_ROW_COUNT)
            return describe.format_head(reply["table"])

        result = database_executor.run_script(request.code, self._get_inputs(request), request.max_rows, format_table)
        self._databases[request.key] = result.database
        return {**reply, "text": result.text, "row_count": result.written_count, "dtypes": result.table_states}

    def _run_query(self, request: protocol.QueryRequest) -> ReplyFields:
        result = self._execute_code(request)
        if isinstance(result, pd.Series):
            result = result.to_frame("value" if result.name is None else result.name)
        if not get_engine(request.engine).has_row_index:
            table = _validate_result(result, request.max_rows)
        elif not isinstance(result, pd.DataFrame):
            return {"text": "" if result is None else str(result)}
        elif pd.api.types.is_integer_dtype(result.index):
            table = WorkerTable(result)
        else:
            table = WorkerTable(result.reset_index(allow_duplicates=True))
        preview = describe.preview_head(table)
        return {"text": describe.format_head(preview), "table": preview}

    def _inspect_table(self, request: protocol.InspectRequest) -> ReplyFields:
        table = self._tables[request.key]
        if request.column is not None:
            return {"text": describe.format_column_detail(table, request.column)}
        preview = describe.preview_overview(table, request.contract)
        return {"text": describe.format_overview(preview), "table": preview}

    def _fetch_table(self, key: str, max_bytes: int) -> ReplyFields:
        layout, payload = columns.pack_table(self._tables[key])
        if sum(map(len, payload)) > max_bytes:
            raise CodeRejectedError(f"the table is over the limit of {max_bytes:,} bytes")
        return {"row_count": self._tables[key].row_count, "layout": layout, "payload": payload}

    def _serialize_output(self, key: str, max_bytes: int) -> ReplyFields:
        database = self._databases.get(key)
        data = database.image if database else fingerprint.serialize_losslessly(self._tables[key], max_bytes)
        return {"payload": [data] if data and len(data) <= max_bytes else []}

    def _get_inputs(self, request: protocol.CodeRequest) -> dict[str, WorkerTable | DatabaseImage]:
        return {name: self._databases.get(key) or self._tables[key] for name, key in request.inputs.items()}

    def _execute_code(self, request: protocol.CodeRequest) -> object:
        engine = get_engine(request.engine)
        if engine.language == "python":
            program = parse_program(request.code, request.modules, is_stage=isinstance(request, protocol.RunRequest))
            self.stateful_reference = side_effects.find_stateful_reference(program)
            return pandas_executor.run_program(
                program, {name: self._tables[key] for name, key in request.inputs.items()}
            )
        try:
            return engine.execute(request.code, self._get_inputs(request), request.max_rows)
        except EngineCorruptedError:
            self.stateful_reference = engine.name
            raise


def _holds_python_objects(table: WorkerTable) -> bool:
    """Return whether `table` can refer to a function or another object that stage code created."""
    if type(table) is not WorkerTable:
        return False
    frame = table.frame
    has_object_dtype = any(dtype in ("object", "category") for dtype in table.dtypes.values())
    return has_object_dtype or type(frame) is not pd.DataFrame or bool(frame.attrs) or frame.index.dtype == object


def _validate_result(result: object, max_rows: int) -> WorkerTable:
    if result is None:
        raise CodeRejectedError("the code must assign a DataFrame to `result`")
    table = WorkerTable(result) if isinstance(result, pd.DataFrame) else result
    if not isinstance(table, WorkerTable):
        raise CodeRejectedError(f"`result` must be a DataFrame, not {type(result).__name__}")
    if table.row_count > max_rows:
        raise CodeRejectedError(
            f"the result is over the limit of {max_rows:,} rows; look for a cross join or endless recursion"
        )
    column_count = result.shape[1] if isinstance(result, pd.DataFrame) else len(table.dtypes)
    if column_count > MAX_COLUMN_COUNT or max(map(len, table.dtypes), default=0) > MAX_NAME_LENGTH:
        raise CodeRejectedError(
            f"a result may have {MAX_COLUMN_COUNT:,} columns, with names of up to {MAX_NAME_LENGTH} characters"
        )
    return table
