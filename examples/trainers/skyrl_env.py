"""A SkyRL environment. Written against the source of `skyrl_gym`, and NOT RUN with it.

In the training entry point, call `skyrl_gym.envs.register(id="pipeline_doctor", entry_point="skyrl_env:RepairEnv")`.
Each dataset row needs `env_class="pipeline_doctor"` and a `task_id`. Its prompt is not used.
Set `generator.max_turns` to at least the tasks' step budget.
"""

import os
from typing import Any

from skyrl_gym.envs.base_text_env import BaseTextEnv, BaseTextEnvStepOutput, ConversationType

from pipeline_doctor.integrations.gymnasium import PipelineDoctorGymEnv


class RepairEnv(BaseTextEnv):
    def __init__(self, env_config: Any, extras: dict[str, Any]) -> None:
        super().__init__()
        self._env = PipelineDoctorGymEnv(extras["task_id"], pack=os.environ.get("PIPELINE_DOCTOR_PACK"))

    def init(self, prompt: ConversationType) -> tuple[ConversationType, dict[str, Any]]:
        text, info = self._env.reset()
        return [{"role": "user", "content": text}], info

    def step(self, action: str) -> BaseTextEnvStepOutput:
        text, reward, terminated, truncated, info = self._env.step(action)
        done = terminated or truncated
        observations = [] if done else [{"role": "user", "content": text}]
        return BaseTextEnvStepOutput(observations=observations, reward=reward, done=done, metadata=info)

    def close(self) -> None:
        self._env.close()
