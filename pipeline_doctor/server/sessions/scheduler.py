"""Thread pools for session calls, in which slow calls do not block new ones. Event loop only."""

import asyncio
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from pipeline_doctor.server.sessions.session import Session

POLL_SECONDS = 0.1
SLOW_CALL_SECONDS = 2.0


class CallScheduler:
    """Run at most `max_running` calls at once, plus up to `max_slow` slow ones.

    A call is slow once the sandbox has lowered the priority of one of its workers, or after `SLOW_CALL_SECONDS`.
    """

    def __init__(self, name: str, *, max_running: int, max_slow: int = 0) -> None:
        self._executor = ThreadPoolExecutor(max_running + max_slow, name)
        self._running_slots = asyncio.Semaphore(max_running)

    async def run_call[T](self, session: Session, function: Callable[[], T]) -> T:
        async with self._running_slots:
            slow_time = time.monotonic() + SLOW_CALL_SECONDS
            future = asyncio.get_running_loop().run_in_executor(self._executor, function)
            while True:
                await asyncio.wait([future], timeout=POLL_SECONDS)
                if future.done() or time.monotonic() > slow_time or _has_demoted_worker(session):
                    break
        return await future

    async def shut_down(self) -> None:
        await asyncio.to_thread(self._executor.shutdown, cancel_futures=True)


def _has_demoted_worker(session: Session) -> bool:
    with suppress(ProcessLookupError):
        return any(os.sched_getscheduler(pid) == os.SCHED_IDLE for pid in session.worker_pids)
    return False
