import asyncio
import inspect
import threading

import pytest

from pipeline_doctor import AsyncEnvironment, Environment, solution
from pipeline_doctor.env.episode import Episode
from pipeline_doctor.errors import NoEpisodeError

TASK_ID = "dtype_cast_failure"
TIMEOUT_SECONDS = 120

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


def test_every_public_method_is_a_coroutine_with_the_same_parameters():
    for name, method in inspect.getmembers(Environment, inspect.isfunction):
        if not name.startswith("_"):
            assert inspect.iscoroutinefunction(getattr(AsyncEnvironment, name))
            assert inspect.signature(getattr(AsyncEnvironment, name)) == inspect.signature(method)


async def test_results_equal_those_of_the_synchronous_environment(env):
    async with AsyncEnvironment() as async_env:
        with pytest.raises(NoEpisodeError):
            await async_env.grade()
        assert await async_env.reset(TASK_ID, episode_id="e") == env.reset(TASK_ID, episode_id="e")
        for action in [{}, *solution(TASK_ID)]:
            assert await async_env.step(action) == env.step(action)
        assert await async_env.state() == env.state()
        assert (await async_env.grade()).solved


async def test_a_cancelled_step_completes_in_order_and_blocks_no_other_instance(monkeypatch):
    step_started = threading.Event()
    step_released = threading.Event()
    original_step = Episode.step

    def step_after_release(episode, action):
        step_started.set()
        assert step_released.wait(TIMEOUT_SECONDS)
        return original_step(episode, action)

    monkeypatch.setattr(Episode, "step", step_after_release)
    async with AsyncEnvironment() as first, AsyncEnvironment() as second:
        await first.reset(TASK_ID)
        step_task = asyncio.create_task(first.step({}))
        assert await asyncio.to_thread(step_started.wait, TIMEOUT_SECONDS)
        step_task.cancel()
        await asyncio.wait([step_task])
        state_task = asyncio.create_task(first.state())
        assert (await second.reset(TASK_ID)).step_count == 0
        assert step_task.cancelled() and not state_task.done()
        step_released.set()
        assert (await state_task).step_count == 1
