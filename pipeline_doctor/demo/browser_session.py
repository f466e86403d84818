"""The state of one browser tab: its token, its episodes and its latest API error."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from pipeline_doctor.demo.history import EpisodeHistory
from pipeline_doctor.demo.settings import UiSettings
from pipeline_doctor.demo.views.grade import Review
from pipeline_doctor.http_client import HttpEnvironment, Refused, ServerUnavailable
from pipeline_doctor.schemas import Feedback, Grade, Observation, State

EXPIRED_MESSAGE = "This episode has expired on the server. Start it again."


def describe_api_error(error: Refused | ServerUnavailable) -> str:
    if isinstance(error, ServerUnavailable):
        return f"The API is busy or down. Try again in a moment. ({error})"
    return f"The API refused: {error}"


@dataclass
class BrowserEpisode:
    client: HttpEnvironment
    state: State
    history: EpisodeHistory = field(init=False)
    query: dict[str, str] = field(default_factory=dict)
    """The page's latest query parameters, restored on return from another page."""
    grade: Grade | None = None
    review: Review | None = None
    patch: str | None = None
    form_token: str = field(default_factory=secrets.token_hex)
    """Replaced at each submission, so that a form is accepted once however often it is sent."""
    form_error: str = ""

    def add_step(self, action: Any, observation: Observation, reward: float, info: dict[str, Any]) -> None:
        self.history.add_step(action, reward, observation)
        self.grade = Grade.model_validate(info["grade"]) if observation.done else None

    def load_history(self) -> None:
        logged = self.client.fetch_history()
        self.history = EpisodeHistory(Observation.model_validate(logged["initial_observation"]))
        for step in logged["steps"]:
            response = step["response"]
            observation = Observation.model_validate(response["observation"])
            self.add_step(step["action"], observation, response["reward"], response["info"])

    def get_review(self) -> Review:
        if self.review is None:
            try:
                self.review = self.client.review()
            except Refused as error:
                self.review = str(error)
            except ServerUnavailable as error:
                return describe_api_error(error)
        return self.review


@dataclass
class BrowserSession:
    token: str = ""
    """Never None, which would make the client use the operator's token from the environment."""
    task_catalog: dict[str, Any] = field(default_factory=dict)
    episodes: dict[str, BrowserEpisode] = field(default_factory=dict)
    """The current episode of each page, by page name."""
    pipeline_tasks: dict[str, dict[str, Any]] = field(default_factory=dict)
    error_message: str = ""

    def create_client(self, session_id: str | None = None) -> HttpEnvironment:
        return HttpEnvironment(UiSettings().api_url, self.token, session_id=session_id, retry_seconds=0)

    def fetch_task_catalog(self) -> None:
        """Update `task_catalog`. Raise `Refused` if the API rejects `token`."""
        with self.create_client() as client:
            self.task_catalog = client.tasks()

    def get_pipeline_tasks(self, name: str) -> dict[str, Any]:
        """Return the body of `GET /pipeline`. After an API error, the pipeline has no tasks until the next call."""
        if name not in self.pipeline_tasks:
            with self._capture_api_errors(), self.create_client() as client:
                self.pipeline_tasks[name] = client.fetch_pipeline_tasks(name)
        return self.pipeline_tasks.get(name, {"tiers": [], "repair_task_id": None})

    def set_token(self, token: str) -> None:
        self.token = token
        self.episodes.clear()

    def open_episode(self, page_name: str) -> BrowserEpisode | None:
        """Return the episode that the address names, resuming it if necessary, or else the page's current one."""
        episode = self.episodes.get(page_name)
        session_id = st.query_params.get("session")
        if session_id and not (episode and episode.client.session_id == session_id):
            self.episodes.pop(page_name, None)
            with st.spinner("Resuming the episode"), self._capture_api_errors(page_name):
                client = self.create_client(session_id)
                episode = BrowserEpisode(client, client.state())
                episode.load_history()
                self.episodes[page_name] = episode
        elif episode and not session_id:
            if st.query_params.get("task", episode.state.task_id) != episode.state.task_id:
                return None
            st.query_params.from_dict(episode.query)
        if episode := self.episodes.get(page_name):
            episode.query = st.query_params.to_dict()
        return episode

    def start_episode(self, page_name: str, task_id: str, seed: int = 0, feedback: Feedback | None = None) -> None:
        with self._capture_api_errors():
            client = self.create_client()
            try:
                observation = client.reset(task_id, seed, feedback=feedback)
                episode = BrowserEpisode(client, client.state(), {"task": task_id, "session": client.session_id or ""})
            except Refused, ServerUnavailable:
                client.close()
                raise
            episode.history = EpisodeHistory(observation)
            self.episodes[page_name] = episode
            st.query_params.from_dict(episode.query)

    def send_action(self, page_name: str, action: dict[str, Any]) -> None:
        episode = self.episodes.get(page_name)
        if episode is None or episode.grade is not None:
            return
        with self._capture_api_errors(page_name):
            # Another tab may have taken a step, or the response to one may have been lost.
            if episode.client.state().step_count != len(episode.history.steps):
                episode.load_history()
                self.error_message = "The action was not sent, because the episode had newer steps. They are shown now."
                return
            observation, reward, _, info = episode.client.step(action)
            episode.add_step(action, observation, reward, info)

    def leave_episode(self, page_name: str) -> None:
        """Delete a running episode. An ended one stays on the server, so that its address keeps working."""
        episode = self.episodes.pop(page_name, None)
        if episode and episode.grade is None:
            episode.client.close()
        st.query_params.clear()

    @contextmanager
    def _capture_api_errors(self, page_name: str | None = None) -> Iterator[None]:
        try:
            yield
        except (Refused, ServerUnavailable) as error:
            self.error_message = describe_api_error(error)
            if isinstance(error, Refused) and error.status == 404 and page_name:
                self.error_message = EXPIRED_MESSAGE
                self.leave_episode(page_name)


def get_browser_session() -> BrowserSession:
    return st.session_state.setdefault("visitor", BrowserSession())
