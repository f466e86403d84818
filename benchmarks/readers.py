"""The cost of reading a CSV source, against pyarrow alone and as the rows grow: `python -m benchmarks.readers`."""

import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv
import typer

from benchmarks.timing import print_table
from pipeline_doctor.pipelines.manifest import Source
from pipeline_doctor.pipelines.readers import read_source

REPEAT_COUNT = 3
WARMUP_ROWS = 100


class ReadCost(NamedTuple):
    cpu_seconds: float
    peak_bytes: int
    """The growth of the process's peak resident memory."""


def write_orders(path: Path, row_count: int, quoting_style: str) -> None:
    rng = np.random.default_rng(0)
    order_ids = rng.permutation(row_count)
    table = pa.table(
        {
            "order_id": order_ids,
            "reference": np.char.add("ORD-", order_ids.astype(str)),
            "region": rng.choice(["north", "south", "east", "west"], row_count),
            "day": np.datetime64("2024-01-01") + rng.integers(0, 700, row_count).astype("timedelta64[D]"),
            "units": rng.integers(1, 50, row_count),
            "amount": pa.array(rng.lognormal(4, 1, row_count).round(2), mask=rng.random(row_count) < 0.02),
        }
    )
    options = pyarrow.csv.WriteOptions(quoting_style=quoting_style, quoting_header=quoting_style)
    pyarrow.csv.write_csv(table, path, options)


def read_with_pipeline_doctor(path: Path) -> pa.Table:
    return read_source(path.parent, "orders", Source(path=path.name))


def _get_peak_bytes() -> int:
    """`ru_maxrss` would include the peak of the parent process."""
    status = Path("/proc/self/status").read_text()
    return 1024 * int(status.partition("VmHWM:")[2].split()[0])


def _measure_reads(read_file: Callable[[Path], pa.Table], warmup_path: Path, paths: list[Path]) -> list[ReadCost]:
    """`paths` must be in order of size, because the peak never decreases."""
    read_file(warmup_path)
    baseline_bytes = _get_peak_bytes()
    costs = []
    for path in paths:
        durations = []
        for _ in range(REPEAT_COUNT):
            start = time.process_time()
            read_file(path)
            durations.append(time.process_time() - start)
        costs.append(ReadCost(min(durations), _get_peak_bytes() - baseline_bytes))
    return costs


def _measure_in_new_process(read_file: Callable[[Path], pa.Table], paths: list[Path]) -> list[ReadCost]:
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        return executor.submit(_measure_reads, read_file, paths[0], paths[1:]).result()


def main(rows: int = 1_000_000) -> None:
    results = []
    for label, quoting_style in (("no quotes", "none"), ("quoted text", "needed")):
        with tempfile.TemporaryDirectory() as directory:
            paths = []
            for row_count in (WARMUP_ROWS, rows // 10, rows):
                paths.append(Path(directory, f"{row_count}.csv"))
                write_orders(paths[-1], row_count, quoting_style)
            small, large = _measure_in_new_process(read_with_pipeline_doctor, paths)
            _, bare = _measure_in_new_process(pyarrow.csv.read_csv, paths)
        growth = [large.cpu_seconds / small.cpu_seconds, large.peak_bytes / small.peak_bytes]
        results.append([label, large.cpu_seconds, large.cpu_seconds / bare.cpu_seconds, *growth])
    headers = ["", "CPU seconds", "in pyarrow reads", "time at 10x rows", "memory at 10x rows"]
    print_table(f"Reading a CSV file of {rows:,} rows", headers, results)


if __name__ == "__main__":
    typer.run(main)
