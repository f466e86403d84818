"""`AsyncEnvironment`: the Python interface for asyncio programs."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import partial, wraps
from typing import Any, Concatenate, Self

from pipeline_doctor.env.environment import Environment, PipelineDirectories


def _create_coroutine_method[**P, R](
    method: Callable[Concatenate[Environment, P], R],
) -> Callable[Concatenate[AsyncEnvironment, P], Coroutine[Any, Any, R]]:
    @wraps(method)
    async def call_method(self: AsyncEnvironment, /, *args: P.args, **kwargs: P.kwargs) -> R:
        call = partial(method, self._environment, *args, **kwargs)
        return await asyncio.shield(asyncio.get_running_loop().run_in_executor(self._executor, call))

    return call_method


class AsyncEnvironment:
    """Has the parameters of `Environment`, and its methods as coroutines.

    Calls run in order in the instance's own thread, so a slow stage delays neither the event loop nor another instance.
    A cancelled call still runs to its end, before the next one starts.
    """

    def __init__(self, pipelines: PipelineDirectories = (), **options: Any) -> None:
        self._environment = Environment(pipelines, **options)
        # The thread starts with the first call, and exits when this instance is garbage-collected.
        self._executor = ThreadPoolExecutor(max_workers=1, thread_name_prefix="AsyncEnvironment")

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    reset = _create_coroutine_method(Environment.reset)
    step = _create_coroutine_method(Environment.step)
    state = _create_coroutine_method(Environment.state)
    grade = _create_coroutine_method(Environment.grade)
    release_workers = _create_coroutine_method(Environment.release_workers)
    close = _create_coroutine_method(Environment.close)
