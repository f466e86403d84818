"""Run single episodes with a model, a terminal agent or a scripted agent."""

import time
from contextlib import closing
from threading import Event
from typing import TYPE_CHECKING

from pipeline_doctor.baseline.command_agent import erase_initial_salt, run_command_agent
from pipeline_doctor.baseline.conversation import Conversation, build_tool_call, build_tool_turn
from pipeline_doctor.baseline.errors import OutageError, RunStoppedError, UnscoredEpisodeError
from pipeline_doctor.baseline.recorder import EnvironmentProtocol, EpisodeRecorder
from pipeline_doctor.baseline.records import EpisodeOutcome, EpisodeResult, EpisodeSlot
from pipeline_doctor.baseline.redaction import redact_secrets
from pipeline_doctor.baseline.scripted_agents import SCRIPTED_AGENTS
from pipeline_doctor.baseline.settings import Command, Model, Settings
from pipeline_doctor.env.environment import Environment
from pipeline_doctor.errors import NoSuchTask, PackError, UnknownTaskError
from pipeline_doctor.tasks.cache import TaskLoader

if TYPE_CHECKING:
    from pipeline_doctor.baseline.chat_endpoint import ChatEndpoint

__all__ = ["Player", "play_task"]


class Player:
    """Run single episodes with the agent in `settings`. Thread-safe."""

    def __init__(self, settings: Settings, tasks: TaskLoader | None = None) -> None:
        self._settings = settings
        self._stop_event = Event()
        # Only scripted agents build a server's tasks in this process.
        tiers = settings.resolved_tiers if isinstance(settings.agent, str) else settings.tiers
        self._task_loader = tasks or TaskLoader(settings.pipelines, salt=settings.salt, tiers=tiers, pack=settings.pack)
        self._endpoint: ChatEndpoint | None = None
        if isinstance(settings.agent, Command):
            erase_initial_salt()
        if isinstance(settings.agent, Model):
            # The `openai` package is slow to import, and scripted agents do not need it.
            from pipeline_doctor.baseline import chat_endpoint

            self._endpoint = chat_endpoint.ChatEndpoint(settings.agent)

    def close(self) -> None:
        """Close the model client. Running episodes end, unscored, at their next step."""
        self._stop_event.set()
        if self._endpoint is not None:
            self._endpoint.close()

    def play(self, slot: EpisodeSlot) -> EpisodeResult:
        """Run the episode for `slot`.

        Raise `RunStoppedError` if no episode could succeed. After any other failure, return an unscored result.
        """
        start_time = time.monotonic()
        is_outage = False
        with closing(self._create_environment()) as env:
            recorder = EpisodeRecorder(env, slot, self._stop_event)
            try:
                recorder.start_episode(self._settings.feedback)
                self._run_agent(recorder)
            except RunStoppedError, UnknownTaskError, PackError:
                raise
            except Exception as error:
                # Includes bugs in this package: a task that always raised would otherwise block the rest of the run.
                is_outage = isinstance(error, OutageError) or not isinstance(error, UnscoredEpisodeError | NoSuchTask)
                cause = str(error) if isinstance(error, UnscoredEpisodeError) else f"{type(error).__name__}: {error}"
                recorder.outcome.error = redact_secrets(cause, self._settings.secrets).encode(errors="replace").decode()
        recorder.outcome.seconds = time.monotonic() - start_time
        return EpisodeResult(recorder.outcome, recorder.transcript, is_outage)

    def _create_environment(self) -> EnvironmentProtocol:
        if self._settings.url is None:
            return Environment(tasks=self._task_loader)
        from pipeline_doctor.baseline.remote_environment import RemoteEnvironment

        return RemoteEnvironment(self._settings.url, self._settings.token)

    def _run_agent(self, recorder: EpisodeRecorder) -> None:
        if isinstance(command := self._settings.agent, Command):
            task = self._task_loader.get_task(recorder.outcome.task_id, recorder.outcome.seed)
            run_command_agent(command, task, self._settings.salt, recorder, self._stop_event)
        elif self._endpoint is None:
            self._run_scripted_agent(recorder)
        else:
            from pipeline_doctor.baseline.llm_agent import run_llm_agent

            run_llm_agent(self._endpoint, recorder)

    def _run_scripted_agent(self, recorder: EpisodeRecorder) -> None:
        task = self._task_loader.get_task(recorder.outcome.task_id, recorder.outcome.seed)
        observation = recorder.observation
        observed_code = [stage.code for stage in observation.pipeline_stages]
        if observation.ticket != task.ticket or observed_code != [stage.code for stage in task.stages]:
            raise RunStoppedError(
                f"task {task.id!r} differs between the server and this process: "
                "a scripted agent needs the server's version and salt, and a server with no ROWS setting"
            )
        conversation = Conversation(observation, with_tools=True)
        for index, action in enumerate(SCRIPTED_AGENTS[str(self._settings.agent)](task, observation)):
            arguments = {name: value for name, value in action.items() if name != "action_type"}
            call = build_tool_call(f"call_{index}", action["action_type"], arguments)
            conversation.turns.append(build_tool_turn("", [call], [recorder.apply_action(action)]))
            if recorder.observation.done:
                break
        recorder.record_conversation(conversation)


def play_task(
    task_id: str, seed: int = 0, *, model: Model | None = None, tasks: TaskLoader | None = None
) -> EpisodeOutcome:
    """Run one episode in this process with `model`, which defaults to `Model.from_environment()`.

    After an outage, `score` is None and `error` gives the cause. An invalid key, model or task id raises `ValueError`.
    """
    with closing(Player(Settings(model or Model.from_environment()), tasks)) as player:
        return player.play(EpisodeSlot(task_id, seed, repeat=0)).outcome
