"""A verl agent loop. Written against the source of verl 0.9.0, and NOT RUN with it.

List it in the YAML file at `actor_rollout_ref.rollout.agent.agent_loop_config_path`:

    - {name: pipeline_doctor, _target_: verl_loop.PipelineDoctorLoop}

Each dataset row needs `agent_name="pipeline_doctor"` and `extra_info={"task_id": ...}`. Its prompt is not used.
Leave `data.continuous_token.enable` off, and let `rollout.prompt_length` cover the first prompt.
"""

import os
from typing import Any
from uuid import uuid4

from verl.experimental.agent_loop.agent_loop import AgentLoopBase, AgentLoopOutput

from pipeline_doctor import AsyncEnvironment
from pipeline_doctor.env.rendering import render
from pipeline_doctor.integrations.text import parse_reply, render_prompt


class PipelineDoctorLoop(AgentLoopBase):
    async def run(self, sampling_params: dict[str, Any], **row: Any) -> AgentLoopOutput:
        max_length = self.rollout_config.response_length
        request_id = uuid4().hex
        response_ids: list[int] = []
        response_mask: list[int] = []
        async with AsyncEnvironment(pack=os.environ.get("PIPELINE_DOCTOR_PACK")) as env:
            observation = await env.reset(row["extra_info"]["task_id"])
            prompt_ids = await self.apply_chat_template([{"role": "user", "content": render_prompt(observation)}])
            while True:
                output = await self.server_manager.generate(
                    request_id=request_id, prompt_ids=prompt_ids + response_ids, sampling_params=sampling_params
                )
                response_ids += output.token_ids
                response_mask += [1] * len(output.token_ids)
                if len(response_ids) > max_length:
                    break
                previous_observation = observation
                reply = self.tokenizer.decode(output.token_ids, skip_special_tokens=True)
                observation, _, done, _ = await env.step(parse_reply(reply))
                message = {"role": "user", "content": render(observation, previous_observation)}
                result_ids = self.turn_separator + await self.apply_chat_template([message], remove_system_prompt=True)
                if done or len(response_ids) + len(result_ids) >= max_length:
                    break
                response_ids += result_ids
                response_mask += [0] * len(result_ids)
            grade = await env.grade()
        return AgentLoopOutput(
            prompt_ids=prompt_ids,
            response_ids=response_ids[:max_length],
            response_mask=response_mask[:max_length],
            reward_score=grade.score - grade.penalties,
            num_turns=2 * observation.step_count,
            metrics={},
            extra_fields=output.extra_fields,
        )
