"""Responses read from the session log. Nothing here builds a task or runs code."""

import zlib

from pydantic import BaseModel

from pipeline_doctor.env.episode import EPISODE_OVER_MESSAGE
from pipeline_doctor.graders.episode_score import get_efficiency_indicator
from pipeline_doctor.schemas import Grade, Observation, State
from pipeline_doctor.server.messages import StepResponse
from pipeline_doctor.server.sessions.store import EndingRecord, SessionRecord, SessionStore


def compress_model(model: BaseModel) -> bytes:
    return zlib.compress(model.model_dump_json().encode(), level=1)


def decompress_model[Model: BaseModel](model_type: type[Model], data: bytes) -> Model:
    return model_type.model_validate_json(zlib.decompress(data))


def _load_final_response(store: SessionStore, record: SessionRecord) -> StepResponse | None:
    [last_step] = store.list_steps(record.id, after_number=record.steps - 1)
    return None if last_step.answer is None else decompress_model(StepResponse, last_step.answer)


def load_final_observation(store: SessionStore, record: SessionRecord, ending: EndingRecord) -> Observation:
    if response := _load_final_response(store, record):
        return response.observation
    # Format 1 stored a response only with a request id. The task's text and tables are then left empty.
    state = State.model_validate_json(ending.state)
    return Observation(
        task_id=state.task_id,
        ticket="",
        documents={},
        pipeline_stages=[],
        stage_results=[],
        stage_statuses={},
        source_schema={},
        tables={},
        outputs=[],
        current_score=state.current_score,
        reasoning_trace=[],
        fix_history=[],
        efficiency_indicator=get_efficiency_indicator(state.step_count, state.max_steps),
        last_action_result=EPISODE_OVER_MESSAGE,
        last_action_error=False,
        available_actions=[],
        step_count=state.step_count,
        max_steps=state.max_steps,
        done=True,
        penalties=Grade.model_validate_json(ending.grade).penalties,
    )


def build_late_step_response(store: SessionStore, record: SessionRecord, ending: EndingRecord) -> StepResponse:
    """Return the response to a step sent after the episode ended."""
    observation = load_final_observation(store, record, ending).model_copy(
        update={"last_action_result": EPISODE_OVER_MESSAGE, "last_action_error": True, "last_action_table": None}
    )
    final_response = _load_final_response(store, record)
    info = final_response.info if final_response else {}
    info["grade"] = Grade.model_validate_json(ending.grade).model_dump()
    return StepResponse(session_id=record.id, observation=observation, reward=0.0, done=True, info=info)
