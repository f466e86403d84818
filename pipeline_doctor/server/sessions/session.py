"""One session in this process. The session log is authoritative, and the environment is a cache of it."""

import json
import secrets
import time
from contextlib import suppress
from typing import BinaryIO

from pipeline_doctor.env.environment import Environment
from pipeline_doctor.errors import NoSuchTask, UnknownTaskError
from pipeline_doctor.schemas import Grade, Observation, State
from pipeline_doctor.server.errors import (
    CapacityError,
    ConflictError,
    InvalidRequestError,
    ServiceUnavailableError,
    SessionNotFoundError,
    call_with_error_translation,
)
from pipeline_doctor.server.messages import ResetResponse, StepResponse, TaskSelection
from pipeline_doctor.server.sessions import policy
from pipeline_doctor.server.sessions.context import SessionContext
from pipeline_doctor.server.sessions.history import LoggedStep, SessionHistory
from pipeline_doctor.server.sessions.metrics import build_step_counters
from pipeline_doctor.server.sessions.outcome import OUTCOME_FIELDS, compute_outcome_digest
from pipeline_doctor.server.sessions.review import Review, build_review
from pipeline_doctor.server.sessions.store import EndingRecord, SessionRecord, StepRecord
from pipeline_doctor.server.sessions.stored_episode import (
    build_late_step_response,
    compress_model,
    decompress_model,
    load_final_observation,
)
from pipeline_doctor.tasks.catalog import TASK_VERSION, compose_task_id
from pipeline_doctor.tasks.task import Task


class Session:
    """Blocking operations on one session, for one thread at a time. Those that use the log need `try_lock` first.

    `by_id` is False for a call that found the session by cookie or client address.
    """

    _observation: Observation
    """The latest observation, while an environment is loaded."""

    def __init__(self, session_id: str, context: SessionContext) -> None:
        self.id = session_id
        self._context = context
        self._store = context.store
        self._settings = context.settings
        self._env: Environment | None = None
        self._episode_key = ""
        self._step_count = 0

    @property
    def worker_pids(self) -> list[int]:
        """Safe to read from another thread during a call."""
        return env.episode.worker_pids if (env := self._env) else []

    @property
    def task(self) -> Task | None:
        """None unless an environment is loaded. Safe to read from another thread during a call."""
        return env.task if (env := self._env) else None

    def release_workers(self) -> None:
        if self._env:
            self._env.release_workers()

    def try_lock(self) -> BinaryIO | None:
        """Lock the session against other processes until the result is closed. Return None if one holds the lock."""
        try:
            return self._context.database.locks.acquire_lock(f"session {self.id}", blocking=False)
        except BlockingIOError:
            return None

    def reset_episode(self, selection: TaskSelection, address: str | None) -> ResetResponse:
        env = Environment(tasks=self._context.tasks)
        capacity = self._settings.max_sessions
        since = time.time() - self._settings.expire_seconds
        capacity_message = f"all {capacity} sessions are in use: finish or close one, or try again soon"
        try:
            task_id = compose_task_id(
                selection.task_id, selection.split, selection.difficulty, selection.index, selection.seed
            )
            policy.check_feedback(self._settings, task_id, selection.feedback)
            # Building a task is expensive, so capacity is checked before it as well as on insertion.
            if self._store.count_open_sessions(since, excluded_id=self.id) >= capacity:
                raise CapacityError(capacity_message)
            observation = env.reset(
                task_id, selection.seed, feedback=selection.feedback, episode_id=selection.episode_id
            )
        except (UnknownTaskError, NoSuchTask) as error:
            raise InvalidRequestError(str(error)) from None
        state = env.state()
        now = time.time()
        record = SessionRecord(
            id=self.id,
            episode=secrets.token_hex(8),
            episode_id=state.episode_id,
            task_id=state.task_id,
            seed=str(state.seed),
            feedback=state.feedback,
            task_version=TASK_VERSION,
            fingerprint=self._context.fingerprinter.compute_digest(env.task),
            address=address,
            started=now,
            touched=now,
        )
        if not self._store.insert_session(record, since=since, capacity=capacity):
            env.release_workers()
            raise CapacityError(capacity_message)
        self._load_environment(env, record, observation)
        return ResetResponse(session_id=self.id, observation=observation)

    def run_step(self, action_json: str, request_id: str | None, by_id: bool) -> StepResponse:
        record = self._access_record(by_id)
        if request_id is not None and (step := self._store.find_step(self.id, request_id)) and step.answer:
            if _normalize_json(step.action) != _normalize_json(action_json):
                raise ConflictError(f"request_id {request_id!r} was used for another action: give each step its own")
            return self._redact_response(decompress_model(StepResponse, step.answer))
        if ending := self._get_ending(record):
            return self._redact_response(build_late_step_response(self._store, record, ending))
        env = self._synchronize_environment(record)
        try:
            response = self._apply_action(env, action_json, request_id)
        except BaseException:
            self._unload_environment()  # It may be one step ahead of the log.
            raise
        if response.done:
            self._unload_environment()
        return self._redact_response(response)

    def get_observation(self) -> Observation:
        record = self._access_record(by_id=True)
        if ending := self._get_ending(record):
            return load_final_observation(self._store, record, ending)
        self._synchronize_environment(record)
        return self._observation

    def get_history(self) -> SessionHistory:
        record = self._access_record(by_id=True)
        steps = []
        for step in self._store.list_steps(self.id, after_number=0):
            if step.answer is None:
                raise ConflictError(f"step {step.number} was sent without a request_id, so its response is not stored")
            response = self._redact_response(decompress_model(StepResponse, step.answer))
            steps.append(LoggedStep(action=json.loads(step.action), response=response))
        # The log does not store the first observation. A second instance leaves this one's environment loaded.
        rebuilt = Session(self.id, self._context)
        rebuilt._rebuild_environment(record).release_workers()
        return SessionHistory(initial_observation=rebuilt._observation, steps=steps)

    def observe_and_step(self, action_json: str) -> tuple[Observation, StepResponse]:
        return self.get_observation(), self.run_step(action_json, request_id=None, by_id=True)

    def get_state(self, by_id: bool) -> State:
        record = self._access_record(by_id)
        if ending := self._get_ending(record):
            return State.model_validate_json(ending.state)
        return self._synchronize_environment(record).state()

    def get_grade(self, by_id: bool) -> Grade:
        record = self._access_record(by_id)
        if record.grade is not None:
            return policy.redact_grade(self._settings, Grade.model_validate_json(record.grade))
        if record.feedback != "live":
            raise ConflictError("final feedback hides the grade until the episode ends: send the finish action first")
        return policy.redact_grade(self._settings, self._synchronize_environment(record).grade())

    def get_review(self, review_key: str | None, by_id: bool) -> Review:
        record = self._access_record(by_id)
        policy.check_review(self._settings, record.task_id, review_key)
        ending = self._get_ending(record)
        if ending is None:
            raise ConflictError("expected rows are shown only once the episode has ended")
        if ending.review is not None:
            return decompress_model(Review, ending.review)
        # The episode ended while review was disabled. Its rows need a replay, which must reproduce the stored score.
        try:
            env = self._synchronize_environment(record)
            if env.grade().score != Grade.model_validate_json(ending.grade).score:
                raise ConflictError("no review was stored for this episode, and its replay gives another score")
            review = build_review(env.episode)
        finally:
            self._unload_environment()
        self._store.save_review(self.id, compress_model(review))
        return review

    def close(self, by_id: bool) -> None:
        if not by_id:
            self._access_record(by_id)
        self._unload_environment()
        self._store.delete_session(self.id)

    def _apply_action(self, env: Environment, action_json: str, request_id: str | None) -> StepResponse:
        start_time = time.perf_counter()
        observation, reward, done, info = env.step(json.loads(action_json))
        counters = build_step_counters(time.perf_counter() - start_time, info.get("grade"))
        response = StepResponse(session_id=self.id, observation=observation, reward=reward, done=done, info=info)
        step = StepRecord(
            session=self.id,
            number=self._step_count + 1,
            action=action_json,
            request_id=request_id,
            answer=compress_model(response) if done or request_id is not None else None,
            outcome_digest=_compute_step_digest(observation, reward),
        )
        self._store.append_step(step, self._build_ending(env, json.dumps(info["grade"])) if done else None, counters)
        self._step_count += 1
        self._observation = observation
        return response

    def _build_ending(self, env: Environment, grade_json: str) -> EndingRecord:
        review = None
        if policy.is_review_possible(self._settings, env.task.id):
            with suppress(ServiceUnavailableError):  # The step must not fail for this; `get_review` tries again.
                review = call_with_error_translation(lambda: compress_model(build_review(env.episode)))
        return EndingRecord(grade=grade_json, state=env.state().model_dump_json(), review=review)

    def _get_ending(self, record: SessionRecord) -> EndingRecord | None:
        if record.grade is None:
            return None
        self._unload_environment()  # Another process may have ended the episode.
        if ending := self._store.get_ending(self.id):
            return ending
        raise SessionNotFoundError("the session is past its retention time: reset to start another")

    def _redact_response(self, response: StepResponse) -> StepResponse:
        if "grade" in response.info:
            response.info["grade"] = policy.redact_grade(self._settings, Grade(**response.info["grade"])).model_dump()
        return response

    def _access_record(self, by_id: bool) -> SessionRecord:
        """Return the session's record if this call may use it, and update its access time."""
        record = self._store.get_session(self.id)
        expire_seconds = self._settings.expire_seconds
        if record is None:
            self._unload_environment()
            raise SessionNotFoundError("there is no such session: use the session_id that reset gave, or reset again")
        idle_seconds = time.time() - record.touched
        if record.grade is None and idle_seconds > expire_seconds:
            self._unload_environment()
            raise SessionNotFoundError(
                f"the session expired after {expire_seconds:g} idle seconds: reset to start another"
            )
        if not by_id and record.address is None:
            raise SessionNotFoundError(
                "the session was addressed by its id, so it is reached only by id: give session_id"
            )
        policy.check_feedback(self._settings, record.task_id, record.feedback)
        # An unnamed session needs an exact access time for `SessionService.find_session`. Others save the write.
        if record.address is not None or idle_seconds > expire_seconds / 100:
            self._store.touch_session(self.id, None if by_id else record.address)
        return record

    def _synchronize_environment(self, record: SessionRecord) -> Environment:
        """Return the environment, after replaying the logged steps that this process has not run."""
        env = self._env if self._env and self._episode_key == record.episode else self._rebuild_environment(record)
        if self._step_count < record.steps:
            for step in self._store.list_steps(self.id, after_number=self._step_count):
                self._observation, reward, done, _ = env.step(json.loads(step.action))
                self._step_count += 1
                expected_done = record.grade is not None and step.number == record.steps
                actual_digest = _compute_step_digest(self._observation, reward)
                if done != expected_done or step.outcome_digest not in (None, actual_digest):
                    self._unload_environment()
                    raise ConflictError(
                        f"the session cannot be replayed: step {step.number} gave another result than it did "
                        "originally, probably because its code is not deterministic. Reset to start another."
                    )
        return env

    def _rebuild_environment(self, record: SessionRecord) -> Environment:
        env = Environment(tasks=self._context.tasks)
        if record.task_version == TASK_VERSION:
            with suppress(UnknownTaskError, NoSuchTask):
                observation = env.reset(
                    record.task_id, int(record.seed), feedback=record.feedback, episode_id=record.episode_id
                )
                if record.fingerprint == self._context.fingerprinter.compute_digest(env.task):
                    self._load_environment(env, record, observation)
                    return env
        env.release_workers()
        raise ConflictError(
            f"the session cannot be replayed: {record.task_id} is no longer the task that it began with, because the "
            "server's release, salt, tiers or pipelines have changed. Reset to start another."
        )

    def _load_environment(self, env: Environment, record: SessionRecord, initial_observation: Observation) -> None:
        self.release_workers()
        self._env = env
        self._episode_key = record.episode
        self._step_count = 0
        self._observation = initial_observation

    def _unload_environment(self) -> None:
        self.release_workers()
        self._env = None


def _compute_step_digest(observation: Observation, reward: float) -> str:
    return compute_outcome_digest(observation.model_dump(include=OUTCOME_FIELDS), reward)


def _normalize_json(text: str) -> str:
    return json.dumps(json.loads(text), sort_keys=True)
