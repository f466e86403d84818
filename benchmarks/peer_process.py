"""The process of an isolated peer: `python -m benchmarks.peer_process fork|sandlock|once`.

It reads pickled jobs from standard input and writes pickled results to standard output. So that only the isolation
mechanism is compared, peers use the sandbox's preloading and SQLite loader, and skip the policy, contracts and
observations.
"""

import gc
import os
import pickle
import sqlite3
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from benchmarks.bare import run_bare
from pipeline_doctor.engines.columns import WorkerTable
from pipeline_doctor.engines.sqlite_tables import load_table
from pipeline_doctor.sandbox.worker import describe

type PeerJob = tuple[Sequence[Any], Sequence[dict[str, bytes]], Sequence[str]]
"""Stages, the pickled input tables of each batch, and the names of the tables to return.

A job without stages returns an overview of each named table, as `inspect_data` does.
"""


def _load_frame(frame: pd.DataFrame, table_name: str, connection: sqlite3.Connection) -> None:
    connection.execute("PRAGMA temp_store = MEMORY")
    table = WorkerTable(frame)
    load_table(connection, table_name, table, table.dtypes)


def _format_overview(frame: pd.DataFrame) -> str:
    return describe.format_overview(describe.preview_overview(WorkerTable(frame), None))


def run_job(job: PeerJob, output: BinaryIO) -> None:
    stages, batches, output_names = job
    results = []
    for batch in batches:
        tables = run_bare(stages, {name: pickle.loads(data) for name, data in batch.items()}, _load_frame)
        if not stages:
            tables = {name: _format_overview(tables[name]) for name in output_names}
        results.append({name: pickle.dumps(tables[name]) for name in output_names})
    pickle.dump(results, output)
    output.flush()


def _run_in_fork(job: PeerJob, kernel_jail: Any) -> None:
    parent_pid = os.getpid()
    if (child_pid := os.fork()) == 0:
        kernel_jail.confine_process(3, parent_pid)
        run_job(job, sys.stdout.buffer)
        os._exit(0)
    if wait_status := os.waitpid(child_pid, 0)[1]:
        raise RuntimeError(f"the forked run failed with wait status {wait_status}")


def _run_in_sandlock(job: PeerJob, output_directory: str) -> None:
    from sandlock import Sandbox

    output_path = Path(output_directory, "result")

    def write_result(_: int) -> None:
        with output_path.open("wb") as output:
            run_job(job, output)

    sandbox = Sandbox(
        fs_readable=["/usr", "/lib", sys.base_prefix, sys.prefix],
        fs_writable=[output_directory],
        init_fn=lambda: None,
        work_fn=write_result,
    )
    if not len(sandbox.fork(1)):
        raise RuntimeError("sandlock created no clone")
    sys.stdout.buffer.write(output_path.read_bytes())
    sys.stdout.buffer.flush()


def main(mode: str) -> None:
    if mode == "once":
        run_job(pickle.load(sys.stdin.buffer), sys.stdout.buffer)
        return
    from pipeline_doctor.sandbox.worker import jail, preload

    preload.preload_libraries(include_lazy_resources=False, with_extras=False)
    kernel_jail = jail.KernelJail(preload.find_library_directories())
    gc.collect()
    gc.freeze()
    with tempfile.TemporaryDirectory() as output_directory:
        while sys.stdin.buffer.peek(1):
            job = pickle.load(sys.stdin.buffer)
            if mode == "fork":
                _run_in_fork(job, kernel_jail)
            else:
                _run_in_sandlock(job, output_directory)


if __name__ == "__main__":
    main(sys.argv[1])
