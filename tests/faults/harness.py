"""Runs fault cases in the sandbox: the fault changes the output, and only a correct repair restores it."""

import atexit
from dataclasses import dataclass
from random import Random

import pandas as pd
import pyarrow as pa

from pipeline_doctor.faults.registry import get_fault_kinds
from pipeline_doctor.faults.sites import FaultSites
from pipeline_doctor.graders.comparison import are_tables_equal
from pipeline_doctor.pipelines.manifest import Source, TableDoc
from pipeline_doctor.pipelines.model import Pipeline, Stage
from pipeline_doctor.sandbox.graph import create_source_node, create_stage_node
from pipeline_doctor.sandbox.runner import SandboxRunner

_runner = SandboxRunner()
atexit.register(_runner.release_worker)


@dataclass(frozen=True)
class RewriteCase:
    kind: str
    tables: dict[str, pd.DataFrame]
    """The stage's inputs. The first is also available as `df` or `data`."""
    original: str
    correct: str
    """A correct repair that differs from the original code."""
    incorrect: str
    """A plausible but incorrect repair."""
    engine: str = "pandas"


def run_stage(engine, code, tables) -> pa.Table:
    """Return the output of `code`, run in the sandbox. Fail the test if it raises."""
    _runner.retain_nodes([])
    node = create_stage_node(
        Stage("stage", engine, tuple(tables), code), {name: create_source_node(frame) for name, frame in tables.items()}
    )
    table = _runner.fetch_table(node)
    assert table is not None, f"{_runner.get_result(node).error}\n{code}"
    return table


def find_faults(kind, engine, code, tables):
    """Return the faults of `kind` in a single-stage pipeline."""
    stages = (Stage("stage", engine, tuple(tables), code),)
    pipeline = Pipeline(
        name="case", sources={name: Source() for name in tables}, stages=stages, outputs={"stage": TableDoc()}
    )
    return FaultSites(pipeline, tables).find_faults(get_fault_kinds()[kind], Random(0))


def check_rewrite(case):
    def run_code(code):
        return run_stage(case.engine, code, case.tables)

    expected = run_code(case.original)
    faults = find_faults(case.kind, case.engine, case.original, case.tables)
    assert faults, "the kind has no site in the original code"
    faulty_outputs = [run_code(fault.faulty_code) for fault in faults]
    assert not all(are_tables_equal(table, expected) for table in faulty_outputs), "no fault changes the output"
    assert case.correct != case.original
    assert are_tables_equal(run_code(case.correct), expected), "the correct repair fails"
    assert not are_tables_equal(run_code(case.incorrect), expected), "the incorrect repair passes"
