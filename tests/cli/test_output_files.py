"""A command that fails while writing leaves no partial output, and succeeds when it is repeated."""

import resource
import shutil
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest

from pipeline_doctor.atomic_files import STAGING_PREFIX, create_directory_atomically, create_file_atomically
from tests.baseline.mock_chat import TASK_ID, invoke_cli

RESULTS_FIXTURE = Path(__file__).parents[1] / "fixtures" / "release_1" / "results.sqlite"


@contextmanager
def limit_file_size(max_bytes):
    """Make writes beyond `max_bytes` raise `OSError`, as they do on a full disk."""
    previous_limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    previous_handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, previous_limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, previous_limits)
        signal.signal(signal.SIGXFSZ, previous_handler)


def read_files(directory):
    return {path.relative_to(directory): path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", [["report", "results.db", "--export"], ["export", TASK_ID], ["init"]], ids=str)
def test_failed_write_leaves_no_file_and_retry_succeeds(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(RESULTS_FIXTURE, "results.db")
    for name in ("expected", "actual"):
        Path(name).mkdir()
    # This call also builds the task, so that the sandbox never runs under the limit.
    assert invoke_cli(*command, "expected/output").exit_code == 0
    expected_files = read_files(Path("expected"))
    with limit_file_size(max(map(len, expected_files.values())) - 1):
        result = invoke_cli(*command, "actual/output")
    assert result.exit_code == 1
    assert "File too large" in result.stderr
    assert read_files(Path("actual")) == {}
    assert invoke_cli(*command, "actual/output").exit_code == 0
    assert read_files(Path("actual")) == expected_files


def test_file_created_concurrently_is_not_overwritten(tmp_path):
    path = tmp_path / "output"
    with pytest.raises(FileExistsError), create_file_atomically(path) as file:
        file.write("second")
        path.write_text("first")
    assert read_files(tmp_path) == {Path("output"): b"first"}


def test_directory_filled_concurrently_is_not_overwritten(tmp_path):
    with pytest.raises(FileExistsError), create_directory_atomically(tmp_path) as staging_directory:
        (staging_directory / "output").write_text("second")
        (tmp_path / "output").write_text("first")
    assert read_files(tmp_path) == {Path("output"): b"first"}


def test_staging_directory_of_a_killed_process_does_not_block_the_retry(tmp_path):
    (tmp_path / f"{STAGING_PREFIX}killed").mkdir()
    assert invoke_cli("init", tmp_path).exit_code == 0
    assert (tmp_path / "pipeline.yaml").is_file()
