"""Computes tables in one confined worker, which can be lost or released at any time and is rebuilt on demand."""

import os
from collections import ChainMap
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, Self

import pyarrow as pa

from pipeline_doctor.engines.columns import unpack_table
from pipeline_doctor.engines.registry import get_engine
from pipeline_doctor.engines.table_references import may_read_table
from pipeline_doctor.sandbox import protocol
from pipeline_doctor.sandbox.graph import Node, SourceNode, StageNode, needs_extras
from pipeline_doctor.sandbox.output_cache import CachedOutput, StageOutputCache
from pipeline_doctor.sandbox.process import ResourceLimits, WorkerProcess, WorkerReply, create_crash_error
from pipeline_doctor.sandbox.spawner import SandboxError
from pipeline_doctor.sandbox.watchdog import WorkerLostError

NO_INPUT = WorkerReply(error="an input of this stage was not produced")
MAX_STARTUP_ATTEMPTS = 6


class SandboxRunner:
    """Runs stages and queries. Not thread-safe.

    A worker is replaced after any run that may have changed shared state, so no result depends on earlier runs. That
    is not a security boundary: hostile code may read whatever earlier code in the same runner has read.
    """

    def __init__(self, limits: ResourceLimits | None = None, output_cache: StageOutputCache | None = None) -> None:
        self.limits = limits or ResourceLimits()
        self._output_cache = output_cache or StageOutputCache()
        self._results: dict[str, WorkerReply] = {}
        self._relationship_violations: dict[protocol.RelationshipRequest, list[str]] = {}
        self._worker: WorkerProcess | None = None
        self._loaded_keys: set[str] = set()
        self._evicted_keys: list[str] = []
        self._exported_outputs: dict[str, CachedOutput] = {}
        """The outputs of stages whose worker was dirty, for loading into its replacement."""
        self._serialized_outputs = ChainMap(self._exported_outputs, self._output_cache.entries)
        self._uses_extras = False
        """Whether workers come from the fork server that has the optional engines loaded."""
        self._is_trusted = True
        """Whether only cacheable stages have run since the last `release_worker`."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release_worker()

    @property
    def pid(self) -> int | None:
        return self._worker.pid if self._worker else None

    def get_result(self, node: Node) -> WorkerReply:
        """Return the row count, dtypes, printed text and contract violations of `node`, or its error.

        The result is `NO_INPUT` if an input failed. It is computed once and then cached.
        """
        result = self._get_own_result(node)
        if result.error or not (isinstance(node, StageNode) and node.contract and node.parents):
            return result
        violations = list(result.violations)
        for column, parent in node.parents.items():
            request = protocol.RelationshipRequest(node.key, column, parent.key, node.contract.relationships[column])
            if request not in self._relationship_violations and not self._get_own_result(parent).error:
                reply = self._get_reply([node, parent], request)
                self._relationship_violations[request] = [reply.error] if reply.error else reply.violations
            violations += self._relationship_violations.get(request, ())
        return result.model_copy(update={"violations": violations})

    def _get_own_result(self, node: Node) -> WorkerReply:
        """Return the result of `node` without the violations of its relationships, which depend on other nodes."""
        if node.key not in self._results:
            self._enable_extras(needs_extras([node]))
            for ancestor in _sort_dependencies([node], self._results, self._output_cache.entries):
                cached_result = self._output_cache.results.get(ancestor.key)
                self._results[ancestor.key] = cached_result or self._compute_result(ancestor)
        return self._results[node.key]

    def fetch_table(self, node: Node) -> pa.Table | None:
        """Return the table of `node`, or None if the code did not produce a valid one."""
        if self.get_result(node).error:
            return None

        def request_table() -> pa.Table | None:
            reply, payload = self._send_request(protocol.FetchRequest(node.key, self.limits.result_bytes))
            if reply.row_count > self.limits.result_rows:
                raise create_crash_error()
            try:
                return None if reply.error else unpack_table(reply.layout, reply.row_count, payload)
            except ValueError:
                raise create_crash_error() from None

        table = self._run_with_retries([node], request_table)
        return table if isinstance(table, pa.Table) else None

    def compute_fingerprint(self, node: Node) -> str | None:
        """Return a hash that is equal only for indistinguishable tables. Forging it requires the table itself."""
        if self.get_result(node).error:
            return None
        return self._get_reply([node], protocol.FingerprintRequest(node.key)).text or None

    def inspect_table(self, node: Node, column: str | None = None) -> WorkerReply:
        """Return a sample and a profile of `node`, or the details of `column`."""
        if (result := self.get_result(node)).error:
            return result
        return self._get_reply([node], protocol.InspectRequest(node.key, column, _dump_contract(node)))

    def describe_changes(self, before: Node, after: Node) -> WorkerReply:
        """Describe how the table of `after` differs from that of `before`."""
        return self._get_reply([before, after], protocol.ChangesRequest(before.key, after.key))

    def audit_table(self, node: Node) -> WorkerReply:
        """Count the duplicate rows and the nulls of `node`."""
        return self._get_reply([node], protocol.AuditRequest(node.key))

    def run_query(self, engine: str, code: str, tables: Mapping[str, Node]) -> WorkerReply:
        """Run read-only `code` over those of `tables` that were produced."""
        self._enable_extras(get_engine(engine).extra is not None or needs_extras(tables.values()))
        stages = [node.stage for node in tables.values() if isinstance(node, StageNode)]
        produced = [name for name, node in tables.items() if not self.get_result(node).error]
        inputs = {name: tables[name] for name in produced if name == produced[0] or may_read_table(code, name)}
        request = protocol.QueryRequest(
            engine=engine,
            code=code,
            inputs=_get_input_keys(inputs),
            max_rows=self.limits.result_rows,
            as_of_microseconds=_convert_to_microseconds(next((stage.as_of for stage in stages if stage.as_of), None)),
            modules={path: source for stage in stages for path, source in stage.modules.items()}
            if "import" in code
            else {},
        )
        reply = self._get_reply(list(inputs.values()), request)
        self.close_demoted_worker()
        return reply

    def retain_nodes(self, nodes: Iterable[Node]) -> None:
        """Free every table except `nodes` and their ancestors."""
        retained_keys = {node.key for node in _sort_dependencies(nodes, ())}
        self._evicted_keys += self._loaded_keys - retained_keys
        self._loaded_keys &= retained_keys
        self._results = {key: result for key, result in self._results.items() if key in retained_keys}
        self._relationship_violations = {
            request: violations
            for request, violations in self._relationship_violations.items()
            if {request.key, request.parent_key} <= retained_keys
        }
        for key in self._exported_outputs.keys() - retained_keys:
            del self._exported_outputs[key]
        self.close_demoted_worker()

    def release_worker(self) -> None:
        """Kill the worker and free all tables. Results stay cached, and the runner remains usable."""
        self._close_worker()
        self._exported_outputs.clear()
        self._is_trusted = True

    def _close_worker(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None
        self._loaded_keys = set()
        self._evicted_keys = []

    def _enable_extras(self, are_needed: bool) -> None:
        if are_needed and not self._uses_extras:
            self._close_worker()
            self._uses_extras = True

    def close_demoted_worker(self) -> None:
        """Replace a low-priority worker, since an unprivileged owner cannot raise its priority again."""
        if self._worker and self._worker.is_demoted:
            self._close_worker()

    def _compute_result(self, node: Node) -> WorkerReply:
        if isinstance(node, SourceNode):
            return WorkerReply.model_construct(row_count=node.row_count, dtypes=node.dtypes, violations=[], layout=[])
        if any(self._results[input_node.key].error for input_node in node.inputs.values()):
            return NO_INPUT
        return self._run_with_retries(list(node.inputs.values()), lambda: self._run_stage(node))

    def _get_reply(self, required_nodes: Sequence[Node], request: protocol.WorkerRequest) -> WorkerReply:
        return self._run_with_retries(required_nodes, lambda: self._send_request(request)[0])

    def _run_with_retries[T](self, required_nodes: Sequence[Node], operation: Callable[[], T]) -> T | WorkerReply:
        """Load `required_nodes` and call `operation`. Return an error reply if the code keeps losing its worker."""
        if self._worker and self._worker.owner_pid != os.getpid():
            self.release_worker()  # This process was forked, and the worker belongs to its parent.
        attempt_count = 0
        while True:
            attempt_count += 1
            try:
                self._load_nodes(required_nodes)
                result = operation()
            except WorkerLostError as error:
                has_run_code = bool(self._exported_outputs or (self._worker and self._worker.has_run_code))
                self.release_worker()
                if has_run_code and attempt_count >= error.max_attempts:
                    return WorkerReply(error=str(error))
                if attempt_count >= MAX_STARTUP_ATTEMPTS:
                    raise SandboxError(f"{attempt_count} sandbox workers exited before running any code") from error
            except BaseException:
                self.release_worker()  # An interrupted exchange would leave a reply in the channel.
                raise
            else:
                self._enforce_idle_memory_limit()
                return result

    def _enforce_idle_memory_limit(self) -> None:
        exported_bytes = sum(len(output.data) for output in self._exported_outputs.values())
        if exported_bytes + (self._worker.allocated_bytes if self._worker else 0) > self.limits.idle_memory_bytes:
            self.release_worker()

    def _load_nodes(self, nodes: Sequence[Node]) -> None:
        """Make the worker hold the tables of `nodes`, running stages again where necessary."""
        if self._evicted_keys:
            self._send_request(protocol.EvictRequest(self._evicted_keys))
            self._evicted_keys = []
        while missing := _sort_dependencies(nodes, self._loaded_keys, self._serialized_outputs):
            # Serialized tables are loaded first: once code has run, a failure is attributed to that code.
            for node in missing:
                if serialized := node if isinstance(node, SourceNode) else self._serialized_outputs.get(node.key):
                    if self._send_request(protocol.LoadRequest(node.key), [serialized.data])[0].error:
                        raise create_crash_error()
                    self._loaded_keys.add(node.key)
            for node in missing:
                if isinstance(node, StageNode) and node.key not in self._loaded_keys:
                    if (reply := self._run_stage(node)).error:
                        raise WorkerLostError(f"the stage {node.stage.id} failed when it was run again", max_attempts=2)
                    if reply.is_dirty:
                        break  # The next iteration loads a new worker, with this stage's exported output.

    def _run_stage(self, node: StageNode) -> WorkerReply:
        self._is_trusted &= node.key in self._output_cache.cacheable_keys
        request = protocol.RunRequest(
            engine=node.stage.engine,
            code=node.stage.code,
            inputs=_get_input_keys(node.inputs),
            max_rows=self.limits.result_rows,
            as_of_microseconds=_convert_to_microseconds(node.stage.as_of),
            modules=dict(node.stage.modules),
            key=node.key,
            contract=_dump_contract(node),
            max_bytes=self.limits.result_bytes,
        )
        reply, data = self._send_request(request)
        should_cache = self._is_trusted and self._output_cache.should_store(node.key)
        if not reply.error and reply.is_dirty:
            self._exported_outputs[node.key] = CachedOutput(reply, bytes(data))
        elif not reply.error:
            self._loaded_keys.add(node.key)
            if should_cache:
                max_bytes = min(self._output_cache.free_bytes, self.limits.result_bytes)
                _, data = self._send_request(protocol.SerializeRequest(node.key, max_bytes))
        if should_cache:
            self._output_cache.store_output(node.key, reply, bytes(data))
        return reply

    def _send_request(
        self, request: protocol.WorkerRequest, payload: Sequence[Any] = ()
    ) -> tuple[WorkerReply, bytearray]:
        if self._worker is None:
            self._worker = WorkerProcess(self.limits, with_extras=self._uses_extras)
        self._is_trusted &= not isinstance(request, protocol.QueryRequest)
        reply, data = self._worker.send_request(request, payload)
        if reply.is_dirty:
            if not isinstance(request, protocol.CodeRequest):
                raise create_crash_error()
            self._close_worker()
        return reply, data


def _get_input_keys(inputs: Mapping[str, Node]) -> dict[str, str]:
    return {name: node.key for name, node in inputs.items()}


def _convert_to_microseconds(as_of: datetime | None) -> int | None:
    """Return the time from the Unix epoch to `as_of`, which is in UTC if naive."""
    if as_of is None:
        return None
    return (as_of.replace(tzinfo=as_of.tzinfo or UTC) - datetime.fromtimestamp(0, UTC)) // timedelta(microseconds=1)


def _dump_contract(node: Node) -> protocol.Contract | None:
    return node.contract.model_dump() if isinstance(node, StageNode) and node.contract else None


def _sort_dependencies(
    nodes: Iterable[Node], skipped_keys: Container[str], leaf_keys: Container[str] = ()
) -> list[Node]:
    """Return `nodes` and their ancestors, inputs first. Omit `skipped_keys`, and the inputs of `leaf_keys`."""
    ordered: dict[str, Node] = {}

    def visit_node(node: Node) -> None:
        if node.key not in skipped_keys and node.key not in ordered:
            if isinstance(node, StageNode) and node.key not in leaf_keys:
                for input_node in node.inputs.values():
                    visit_node(input_node)
            ordered[node.key] = node

    for node in nodes:
        visit_node(node)
    return list(ordered.values())


def detect_isolation() -> str:
    """Return the kernel mechanisms that confine workers. Raise `IsolationUnavailableError` if there are none."""
    worker = WorkerProcess(ResourceLimits())
    worker.close()
    return worker.isolation
