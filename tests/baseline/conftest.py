import os

import pytest

from pipeline_doctor import solution
from tests.baseline.mock_chat import TASK_ID, ChatServer


@pytest.fixture(autouse=True)
def clear_provider_variables(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "PIPELINE_DOCTOR_")):
            monkeypatch.delenv(name)


@pytest.fixture
def chat():
    with ChatServer() as server:
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def reference_actions():
    return solution(TASK_ID)


@pytest.fixture
def db(tmp_path):
    return tmp_path / "results.db"
