"""The cost of a fix in one SQL pipeline on SQLite and on DuckDB: `python -m benchmarks.sql_engines`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy as np
import pandas as pd
import typer
import yaml

from benchmarks.bare import run_bare
from benchmarks.timing import get_cpu_seconds, print_table
from benchmarks.workload import build_resubmit_action, get_repaired_stages, read_visible_batch
from pipeline_doctor import Environment
from pipeline_doctor.engines.registry import DUCKDB, SQL

REPEAT_COUNT = 10
STAGES = {
    "paid": (["orders"], "SELECT id, shop, upper(trim(product)) AS product, cents FROM orders WHERE status <> 'void'"),
    "priced": (["paid"], "SELECT id, shop, product, coalesce(cents, 0) / 100.0 AS amount FROM paid"),
    "totals": (["priced"], "SELECT shop, sum(amount) AS total FROM priced GROUP BY shop"),
    "shares": (["priced", "totals"], "SELECT product, amount, total FROM priced LEFT JOIN totals USING (shop)"),
    "report": (["shares"], "SELECT product, count(*) AS n, sum(amount / total) AS share FROM shares GROUP BY product"),
}


def write_pipeline(directory: Path, engine: str, row_count: int) -> None:
    """Write a pipeline with four batches of `row_count` rows."""
    random = np.random.default_rng(0)
    for index in range(4):
        orders = {
            "id": np.arange(row_count) + index * row_count,
            "shop": random.integers(0, 40, row_count),
            "product": random.choice(["tea", " Tea", "jam ", "rice", "oil"], row_count),
            "cents": random.integers(1, 9_000, row_count),
            "status": random.choice(["paid", "open", "void"], row_count),
        }
        pd.DataFrame(orders).to_parquet(directory / f"{index}.parquet")
    for stage_id, (_, code) in STAGES.items():
        (directory / f"{stage_id}.sql").write_text(code)
    manifest = {
        "name": "shops",
        "sources": {"orders": "0.parquet"},
        "batches": [{"orders": f"{index}.parquet"} for index in (1, 2, 3)],
        "stages": [
            {"id": stage_id, "inputs": inputs, "code": f"{stage_id}.sql", "engine": engine}
            for stage_id, (inputs, _) in STAGES.items()
        ],
        "outputs": ["report"],
    }
    (directory / "pipeline.yaml").write_text(yaml.safe_dump(manifest))


def measure_engine(engine: str, row_count: int) -> list[float]:
    """Return the CPU milliseconds of B and of a fix with final feedback, and their ratio."""
    with TemporaryDirectory() as directory:
        write_pipeline(Path(directory), engine, row_count)
        with Environment(pipelines=[directory], rows=row_count) as env:
            env.reset("shops-easy-0", feedback="final")
            stages = get_repaired_stages(env.task)
            batch = read_visible_batch(env.task)
            run_bare(stages, batch)
            bare_seconds = 0.0
            fix_seconds = 0.0
            for _ in range(REPEAT_COUNT):
                env.reset("shops-easy-0", feedback="final")
                start = get_cpu_seconds()
                for stage in stages:
                    env.step(build_resubmit_action(stage))
                middle = get_cpu_seconds()
                for _ in stages:
                    run_bare(stages, batch)
                fix_seconds += middle - start
                bare_seconds += get_cpu_seconds() - middle
    scale = 1e3 / (REPEAT_COUNT * len(stages))
    return [bare_seconds * scale, fix_seconds * scale, fix_seconds / bare_seconds]


def main(rows: Annotated[list[int] | None, typer.Option()] = None) -> None:
    results = [
        [engine, row_count, *measure_engine(engine, row_count)]
        for row_count in rows or (1_000, 100_000)
        for engine in (SQL, DUCKDB)
    ]
    print_table("CPU time, as a mean over the stages", ["engine", "rows", "B in ms", "fix in ms", "fix in B"], results)


if __name__ == "__main__":
    typer.run(main)
