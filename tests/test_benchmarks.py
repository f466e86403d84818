"""A comparison with a peer is valid only if the peer runs and produces the same tables."""

import pickle
import pkgutil
from importlib import import_module

import pyarrow as pa
import pytest

import benchmarks
from benchmarks.peers import build_job, pickle_batch, start_isolated_peers
from benchmarks.workload import get_repaired_stages, read_visible_batch
from pipeline_doctor import Environment
from pipeline_doctor.graders.comparison import are_tables_equal


@pytest.mark.parametrize("module_name", [module.name for module in pkgutil.iter_modules(benchmarks.__path__)])
def test_benchmark_module_imports_and_is_documented(module_name):
    assert import_module(f"benchmarks.{module_name}").__doc__


def test_the_forking_peer_produces_the_expected_tables():
    with Environment() as env, start_isolated_peers() as peers:
        env.reset("multi_source_reconciliation")
        task = env.task
        job = build_job(get_repaired_stages(task), [pickle_batch(read_visible_batch(task))], task.outputs)
        (tables,) = peers["fork per run"](job)
    assert list(tables) == list(task.outputs)
    for name, data in tables.items():
        actual = pa.Table.from_pandas(pickle.loads(data), preserve_index=False)
        assert are_tables_equal(actual, task.expected_tables[name])
