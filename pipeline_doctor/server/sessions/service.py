"""The service behind every transport. It applies the operator's policy, so that transports cannot differ.

Every method returns or raises an `ApiError`. A call that is cancelled after it has locked its session still completes.
"""

import asyncio
import errno
import json
import resource
import secrets
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import ExitStack, asynccontextmanager, suppress
from typing import Any

from pipeline_doctor.sandbox import spawner
from pipeline_doctor.schemas import Grade, Observation, State
from pipeline_doctor.server.errors import (
    ApiError,
    CapacityError,
    ConflictError,
    PayloadTooLargeError,
    ServiceUnavailableError,
    SessionNotFoundError,
    call_with_error_translation,
)
from pipeline_doctor.server.messages import ResetResponse, SessionRequest, StepResponse, TaskSelection
from pipeline_doctor.server.sessions.cache import SessionCache
from pipeline_doctor.server.sessions.context import SessionContext
from pipeline_doctor.server.sessions.history import SessionHistory
from pipeline_doctor.server.sessions.review import Review
from pipeline_doctor.server.sessions.scheduler import CallScheduler
from pipeline_doctor.server.sessions.session import Session
from pipeline_doctor.server.settings import MAX_BODY_BYTES, ServerSettings

MAX_ACTION_DEPTH = 32
MAX_CALLS_PER_SESSION = 64
RESET_THREAD_COUNT = 4
CLOSE_THREAD_COUNT = 2
LOCK_POLL_SECONDS = 0.005
MAINTENANCE_INTERVAL_SECONDS = 1.0
ACTIVE_SESSION_SECONDS = 60
DESCRIPTOR_LIMIT_DIVISOR = 8
"""Warm workers and step threads are each limited to `RLIMIT_NOFILE` divided by this. A step uses four descriptors."""


class SessionService:
    """`by_id` is False for a call that found its session by cookie or client address."""

    def __init__(self, settings: ServerSettings) -> None:
        self.settings = settings
        self.context = SessionContext(settings)
        descriptor_share = max(resource.getrlimit(resource.RLIMIT_NOFILE)[0] // DESCRIPTOR_LIMIT_DIVISOR, 1)
        self._cache = SessionCache(self.context, max_warm_workers=min(settings.max_warm_workers, descriptor_share))
        max_running = min(settings.max_running, descriptor_share)
        max_slow = min(settings.max_slow_steps, descriptor_share - max_running)
        self._step_scheduler = CallScheduler("step", max_running=max_running, max_slow=max_slow)
        # Building a task holds the GIL, so resets get few threads. They never queue behind steps.
        self._reset_scheduler = CallScheduler("reset", max_running=RESET_THREAD_COUNT)
        # Closing a session frees capacity, so it queues behind neither.
        self._close_scheduler = CallScheduler("close", max_running=CLOSE_THREAD_COUNT)
        self._pending_counters: Counter[str] = Counter()
        self._metrics_lock = asyncio.Lock()
        self._log_usage_ratio = 0.0

    @asynccontextmanager
    async def run_service(self) -> AsyncIterator[None]:
        spawner.start_fork_server()
        stop_event = asyncio.Event()
        maintenance = asyncio.create_task(self._run_maintenance(stop_event))
        try:
            yield
        finally:
            # Cancelling the task would leave its thread running on a closed database.
            stop_event.set()
            await maintenance
            for scheduler in (self._reset_scheduler, self._step_scheduler, self._close_scheduler):
                await scheduler.shut_down()
            self._cache.evict_all_sessions()
            with suppress(ServiceUnavailableError):
                call_with_error_translation(self.context.metrics.remove_process)
            self.context.database.close()

    async def reset_session(
        self, arguments: Mapping[str, Any] | None = None, session_id: str | None = None, *, address: str | None = None
    ) -> ResetResponse:
        """Start an episode from unvalidated `Environment.reset` arguments. On an error, the current episode continues.

        Without `session_id`, open a new session that `find_session(address)` can find.
        """
        selection = TaskSelection.parse_fields(dict(arguments or {}))
        self._check_log_usage(max_ratio=1)
        if session_id is None:
            session_id = generate_session_id()
        else:
            address = None
        return await self._call_session(
            session_id, lambda session: session.reset_episode(selection, address), self._reset_scheduler
        )

    async def run_step(
        self, session_id: str, action: object, request_id: str | None = None, *, by_id: bool = True
    ) -> StepResponse:
        """Apply `action`, which is any JSON value. A malformed one gives an error observation and uses a step."""
        action_json = _encode_action(action)
        self._check_log_usage(max_ratio=2)
        return await self._call_session(session_id, lambda session: session.run_step(action_json, request_id, by_id))

    async def get_observation(self, session_id: str) -> Observation:
        """Return the latest observation, without using a step."""
        return await self._call_session(session_id, Session.get_observation)

    async def get_history(self, session_id: str) -> SessionHistory:
        return await self._call_session(session_id, Session.get_history, self._reset_scheduler)

    async def observe_and_step(self, session_id: str, action: object) -> tuple[Observation, StepResponse]:
        """Return the observation before the step and the step's response, for a transport that sends differences."""
        action_json = _encode_action(action)
        self._check_log_usage(max_ratio=2)
        return await self._call_session(session_id, lambda session: session.observe_and_step(action_json))

    async def get_state(self, session_id: str, *, by_id: bool = True) -> State:
        return await self._call_session(session_id, lambda session: session.get_state(by_id))

    async def get_grade(self, session_id: str, *, by_id: bool = True) -> Grade:
        """Return the grade. Raise `ConflictError` while final feedback hides it."""
        return await self._call_session(session_id, lambda session: session.get_grade(by_id))

    async def get_review(self, session_id: str, review_key: str | None, *, by_id: bool = True) -> Review:
        return await self._call_session(session_id, lambda session: session.get_review(review_key, by_id))

    async def close_session(self, session_id: str, *, by_id: bool = True) -> None:
        """Delete the session, if it exists."""
        with suppress(SessionNotFoundError):
            await self._call_session(session_id, lambda session: session.close(by_id), self._close_scheduler)

    async def find_session(self, address: str) -> str:
        """Return the unnamed session of `address`, for a call with no id or cookie.

        Raise `ConflictError` if more than one is unfinished and was used in the last `ACTIVE_SESSION_SECONDS`.
        """

        def query_store() -> str:
            store = self.context.store
            since = time.time() - min(ACTIVE_SESSION_SECONDS, self.settings.expire_seconds)
            active_ids = store.list_open_session_ids(address, since, limit=2)
            if len(active_ids) > 1:
                raise ConflictError(
                    "this address has more than one unfinished episode that was used in the last "
                    f"{ACTIVE_SESSION_SECONDS} seconds: send the session_id or the cookie that /reset returned"
                )
            latest = store.get_latest_session(address)
            if latest is None:
                raise SessionNotFoundError("there is no session yet: call POST /reset first, or give session_id")
            # If a later episode ended while this one was active, the later one belongs to a client with a cookie.
            return active_ids[0] if active_ids and latest.grade is not None else latest.id

        return await asyncio.to_thread(call_with_error_translation, query_store)

    async def render_metrics(self) -> bytes:
        def query_store() -> bytes:
            open_session_count = self.context.store.count_open_sessions(time.time() - self.settings.expire_seconds)
            return self.context.metrics.render_exposition(open_session_count)

        await self._flush_metrics()
        return await asyncio.to_thread(call_with_error_translation, query_store)

    def record_error(self, error: ApiError) -> None:
        self._pending_counters[f"refusals {error.status}"] += 1

    def _check_log_usage(self, max_ratio: float) -> None:
        if self._log_usage_ratio > max_ratio:
            raise CapacityError("open sessions fill the session log: close some, or try again once they have expired")

    async def _call_session[T](
        self, session_id: str, operation: Callable[[Session], T], scheduler: CallScheduler | None = None
    ) -> T:
        """Run `operation`. A failed call applies nothing, so it is retried if idle workers can free descriptors."""
        SessionRequest.parse_fields({"session_id": session_id})
        while True:
            try:
                return await self._attempt_call(session_id, operation, scheduler or self._step_scheduler)
            except ServiceUnavailableError as error:
                if not (_is_descriptor_exhaustion(error) and self._cache.release_idle_workers(capacity=0)):
                    raise

    async def _attempt_call[T](self, session_id: str, operation: Callable[[Session], T], scheduler: CallScheduler) -> T:
        entry = self._cache.begin_call(session_id)
        session = entry.session
        with ExitStack() as stack:
            stack.callback(self._cache.end_call, entry)
            max_call_count = 2 * max(self.settings.max_sessions, MAX_CALLS_PER_SESSION)
            if entry.call_count > MAX_CALLS_PER_SESSION or self._cache.call_count > max_call_count:
                raise CapacityError("too many calls are waiting: try again soon")
            await entry.lock.acquire()
            stack.callback(entry.lock.release)
            # Blocking in a thread would let sessions that are slow in another process exhaust this one's threads.
            while (process_lock := call_with_error_translation(session.try_lock)) is None:
                await asyncio.sleep(LOCK_POLL_SECONDS)
            stack.enter_context(process_lock)
            task = asyncio.create_task(
                scheduler.run_call(session, lambda: call_with_error_translation(lambda: operation(session)))
            )
            release_session = stack.pop_all().close
        task.add_done_callback(lambda _: release_session())
        return await asyncio.shield(task)

    async def _flush_metrics(self) -> None:
        """Serialized, so that a reader neither misses an earlier flush's counters nor gets its stale gauges."""
        async with self._metrics_lock:
            counters = self._pending_counters
            self._pending_counters = Counter()
            worker_count = self._cache.worker_count
            call_count = self._cache.call_count
            await asyncio.to_thread(
                call_with_error_translation,
                lambda: self.context.metrics.report_process(worker_count, call_count, counters),
            )

    async def _run_maintenance(self, stop_event: asyncio.Event) -> None:
        while not stop_event.is_set():
            self._cache.evict_idle_sessions()
            with suppress(ServiceUnavailableError):  # The error is logged, and the next iteration retries.
                self._log_usage_ratio = await asyncio.to_thread(call_with_error_translation, self._prune_log)
                await self._flush_metrics()
            with suppress(TimeoutError):
                await asyncio.wait_for(stop_event.wait(), MAINTENANCE_INTERVAL_SECONDS)

    def _prune_log(self) -> float:
        """Prune the session log, and return its size as a fraction of `max_log_mb`."""
        now = time.time()
        max_bytes = self.settings.max_log_mb * 2**20
        used_bytes = self.context.store.prune_sessions(
            expired_before=now - self.settings.expire_seconds,
            retain_since=now - self.settings.retention_seconds,
            max_bytes=max_bytes,
        )
        return used_bytes / max_bytes


def generate_session_id() -> str:
    return secrets.token_urlsafe(24)


def _is_descriptor_exhaustion(error: ServiceUnavailableError) -> bool:
    cause = error.__cause__
    if isinstance(cause, OSError):
        return cause.errno in (errno.EMFILE, errno.ENFILE)
    return isinstance(cause, spawner.DescriptorExhaustionError)


def _encode_action(action: object) -> str:
    """Return `action` as JSON. Raise `PayloadTooLargeError` beyond `MAX_ACTION_DEPTH` or `MAX_BODY_BYTES`."""
    level = [action]
    for _ in range(MAX_ACTION_DEPTH + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        level = [item for each in containers for item in (each.values() if isinstance(each, dict) else each)]
        if not level:
            break
    else:
        raise PayloadTooLargeError(f"the action is nested more than {MAX_ACTION_DEPTH} deep")
    action_json = json.dumps(action, separators=(",", ":"))
    if len(action_json) > MAX_BODY_BYTES:
        raise PayloadTooLargeError(f"the action is larger than {MAX_BODY_BYTES:,} bytes")
    return action_json
