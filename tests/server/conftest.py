"""Real servers shared by these modules, because each takes seconds to start."""

import pytest

from tests.server.harness import ServerProcess


def run_server(directory, **settings):
    with ServerProcess(directory, **settings) as server:
        yield server
    assert "Traceback" not in server.output


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    yield from run_server(tmp_path_factory.mktemp("server"))


@pytest.fixture(scope="session")
def small_server(tmp_path_factory):
    """A server with `max_sessions=2`. A test must close the sessions that it opens."""
    yield from run_server(tmp_path_factory.mktemp("small"), max_sessions=2)
