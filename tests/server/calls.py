"""Request helpers for the HTTP tests, and an in-process application for tests that need no real socket."""

from contextlib import contextmanager

from fastapi.testclient import TestClient

from pipeline_doctor.baseline.walkthrough import STEPS
from pipeline_doctor.server.app import create_app
from pipeline_doctor.server.settings import ServerSettings

INSPECT, COMMENT, FIX = (run_step.action for run_step in STEPS)
FINISH = {"action_type": "finish"}
INFINITE_LOOP = {"action_type": "query", "engine": "pandas", "code": "while True:\n    pass"}


@contextmanager
def create_test_client(directory, **settings):
    app = create_app(ServerSettings(db=directory / "sessions.sqlite", **settings))
    with TestClient(app, base_url="http://127.0.0.1:7860") as http:
        yield http


def expect_ok(response):
    assert response.status_code == 200, response.text
    return response.json()


def expect_error(response, status):
    assert response.status_code == status, response.text
    return response.json()["detail"]


def reset_session(http, **fields):
    return expect_ok(http.post("/reset", json=fields))["session_id"]


def post_step(http, session_id, action, **fields):
    return http.post("/step", json={"session_id": session_id, "action": action, **fields})


def run_step(http, session_id, action, **fields):
    return expect_ok(post_step(http, session_id, action, **fields))


def get_for_session(http, path, session_id):
    return http.get(path, params={"session_id": session_id})


def make_comment(text):
    return {"action_type": "add_comment", "comment": str(text)}


def get_metric(http, name):
    lines = dict(line.rsplit(" ", 1) for line in http.get("/metrics").text.splitlines() if not line.startswith("#"))
    return float(lines.get(f"pipeline_doctor_{name}", 0))
