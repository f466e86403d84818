"""Peers: alternative ways to run a pipeline, for comparison. A peer that is not installed is omitted."""

import pickle
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import sqlite_utils

from benchmarks.bare import run_bare
from benchmarks.peer_process import PeerJob
from benchmarks.timing import measure_median_seconds
from pipeline_doctor.pipelines.model import Batch, Stage
from pipeline_doctor.sandbox.spawner import WORKER_ENVIRONMENT

type Peer = Callable[[PeerJob], list[dict[str, bytes]]]

PEER_COMMAND = [sys.executable, "-m", "benchmarks.peer_process"]
SUBPROCESS_OPTIONS = {"cwd": Path(__file__).resolve().parents[1], "env": WORKER_ENVIRONMENT}
BUBBLEWRAP_OPTIONS = ["--ro-bind", "/", "/", "--dev", "/dev", "--unshare-all", "--as-pid-1", "--die-with-parent"]


def build_job(stages: Iterable[Stage], batches: Sequence[dict[str, bytes]], output_names: Iterable[str]) -> PeerJob:
    plain_stages = [
        SimpleNamespace(id=stage.id, engine=stage.engine, inputs=stage.inputs, code=stage.code) for stage in stages
    ]
    return plain_stages, batches, list(output_names)


def pickle_batch(batch: Batch) -> dict[str, bytes]:
    return {name: pickle.dumps(frame) for name, frame in batch.items()}


def _send_job(process: subprocess.Popen[bytes], job: PeerJob) -> list[dict[str, bytes]]:
    pickle.dump(job, process.stdin)
    process.stdin.flush()
    return pickle.load(process.stdout)


def _run_under_bubblewrap(executable: str, job: PeerJob) -> list[dict[str, bytes]]:
    command = [executable, *BUBBLEWRAP_OPTIONS, *PEER_COMMAND, "once"]
    return pickle.loads(subprocess.check_output(command, input=pickle.dumps(job), **SUBPROCESS_OPTIONS))


@contextmanager
def start_isolated_peers() -> Iterator[dict[str, Peer]]:
    modes = {"fork per run": "fork"}
    if find_spec("sandlock"):
        modes["sandlock warm fork"] = "sandlock"
    with ExitStack() as stack:
        peers: dict[str, Peer] = {}
        for name, mode in modes.items():
            command = [*PEER_COMMAND, mode]
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **SUBPROCESS_OPTIONS)
            peers[name] = partial(_send_job, stack.enter_context(process))
            peers[name](build_job([], [], []))  # Waits for the peer to start.
        if executable := shutil.which("bwrap"):
            peers["new interpreter, bubblewrap"] = partial(_run_under_bubblewrap, executable)
        yield peers


def _load_with_insert_all(frame: pd.DataFrame, table_name: str, connection: sqlite3.Connection) -> None:
    timestamps = {column: frame[column].astype("str") for column in frame.select_dtypes(["datetime", "datetimetz"])}
    rows = frame.assign(**timestamps).astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    sqlite_utils.Database(connection).table(table_name).insert_all([list(frame.columns), *rows], batch_size=10_000)


def measure_peer_runs(
    peers: dict[str, Peer], stages: Sequence[Stage], batch: Batch, output_names: Sequence[str]
) -> dict[str, float]:
    """Return the seconds that each peer takes to run `stages` on `batch`."""
    job = build_job(stages, [pickle_batch(batch)], output_names)
    durations = {"in process, insert_all": measure_median_seconds(run_bare, stages, batch, _load_with_insert_all)}
    return durations | {name: measure_median_seconds(peer, job) for name, peer in peers.items()}
