"""Tinker environments. Written against the source and documentation of `tinker_cookbook`, and NOT RUN with it.

Return one `RepairGroupBuilder` for each task from the `get_batch` method of an `RLDataset`.
"""

from dataclasses import dataclass, field

from tinker_cookbook.renderers import Message, Renderer
from tinker_cookbook.renderers.base import get_text_content
from tinker_cookbook.rl.message_env import EnvFromMessageEnv, MessageEnv, MessageStepResult
from tinker_cookbook.rl.types import EnvGroupBuilder

from pipeline_doctor import AsyncEnvironment
from pipeline_doctor.env.rendering import render
from pipeline_doctor.integrations.text import parse_reply, render_prompt


class RepairEnv(MessageEnv):
    def __init__(self, env: AsyncEnvironment, task_id: str) -> None:
        self._env = env
        self._task_id = task_id

    async def initial_observation(self) -> list[Message]:
        self._observation = await self._env.reset(self._task_id)
        self._messages = [Message(role="user", content=render_prompt(self._observation))]
        return self._messages

    async def step(self, message: Message) -> MessageStepResult:
        observation, reward, done, _ = await self._env.step(parse_reply(get_text_content(message)))
        result = Message(role="user", content=render(observation, self._observation))
        self._observation = observation
        self._messages = [*self._messages, message, result]
        return MessageStepResult(reward=reward, episode_done=done, next_messages=self._messages)


@dataclass
class RepairGroupBuilder(EnvGroupBuilder):
    """Picklable until `make_envs` is called."""

    task_id: str
    renderer: Renderer
    group_size: int = 8
    pack: str | None = None
    _envs: list[AsyncEnvironment] = field(default_factory=list, init=False)

    async def make_envs(self) -> list[EnvFromMessageEnv]:
        envs = [AsyncEnvironment(pack=self.pack) for _ in range(self.group_size)]
        self._envs += envs
        return [EnvFromMessageEnv(self.renderer, RepairEnv(env, self.task_id), failed_parse_reward=0.0) for env in envs]

    async def cleanup(self) -> None:
        while self._envs:
            await self._envs.pop().close()
