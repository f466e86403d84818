"""Runaway code gives a clear error, and the next request works."""

import errno
import multiprocessing
import os
import signal
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from pipeline_doctor.baseline.installation_checks import POLICY_BYPASS_CODE
from pipeline_doctor.sandbox.process import ResourceLimits
from pipeline_doctor.sandbox.runner import SandboxRunner
from tests.sandbox.builders import SOURCES, create_node
from tests.server.waiting import wait_for_exit

INFINITE_CTE = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


@pytest.mark.parametrize(
    ("code", "engine", "message"),
    [
        ("while True:\n    try: 1\n    except BaseException: pass", "pandas", "time limit"),
        ("import re\nre.match('(a+)+$', 'a' * 99 + 'b')", "pandas", "time limit"),
        (INFINITE_CTE + "SELECT COUNT(*) FROM n", "sql", "time limit"),
        (INFINITE_CTE + "SELECT i FROM n", "sql", "limit of 200,000 rows"),
        ("import time\ntime.sleep(999)", "pandas", "stalled"),
        ("x = np.ones(10**10)", "pandas", "memory limit"),
        ("x = 'a' * 2**31", "pandas", "memory limit"),
        ("a = pd.DataFrame({'n': range(1000)})\nresult = a.merge(a, how='cross')", "pandas", "cross join"),
        ("while True:\n    try: print('x' * 999)\n    except Exception: pass", "pandas", "printed more than"),
        ("result = pd.DataFrame(columns=range(5000))", "pandas", "1,000 columns"),
        ("def f(): f()\nf()", "pandas", "RecursionError"),
        (POLICY_BYPASS_CODE + "load('ctypes').string_at(0)", "pandas", "crashed"),
    ],
)
def test_runaway_code_is_stopped(runner, code, engine, message):
    if message not in ("time limit", "stalled"):
        runner.limits = ResourceLimits(cpu_seconds=60)  # So that no slow machine runs out of time first.
    upstream = {"orders": create_node("result = df.head(4)")}
    reply = runner.get_result(create_node(code, engine, upstream))
    assert message in reply.error
    assert len(reply.printed) < 10_000
    assert runner.fetch_table(create_node("result = df", inputs=upstream)).num_rows == 4


def test_a_table_over_the_byte_limit_is_not_fetched(runner):
    runner.limits = ResourceLimits(cpu_seconds=60)
    assert runner.fetch_table(create_node("result = pd.DataFrame({'text': ['x' * 2**20] * 70})")) is None


def test_a_killed_worker_or_fork_server_is_replaced(runner):
    upstream = {"orders": create_node("result = df.head(4)")}
    for row_count, select_process in enumerate((lambda worker: worker, lambda worker: worker.parent()), 1):
        runner.fetch_table(upstream["orders"])
        worker = psutil.Process(runner.pid)
        select_process(worker).kill()
        wait_for_exit([worker])
        assert runner.fetch_table(create_node(f"result = df.head({row_count})", inputs=upstream)).num_rows == row_count


def test_time_without_a_core_is_not_counted(runner):
    runner.run_query("pandas", "", SOURCES)
    os.kill(pid := runner.pid, signal.SIGSTOP)
    threading.Timer(2 * runner.limits.cpu_seconds, os.kill, (pid, signal.SIGCONT)).start()
    assert runner.get_result(create_node("result = df")).error == ""
    assert runner.pid == pid


def count_head_rows(count):
    with SandboxRunner() as runner:
        return runner.get_result(create_node(f"result = df.head({count})")).row_count


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forked_children_get_workers_of_their_own():
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(count_head_rows, range(6))) == list(range(6))
    with multiprocessing.get_context("fork").Pool(1) as children:
        assert children.map(count_head_rows, [2, 3]) == [2, 3]
    assert count_head_rows(5) == 5


def run_owner_script(script):
    prelude = (
        "import os, resource, signal\n"
        "from pipeline_doctor.sandbox.runner import SandboxRunner\n"
        "from pipeline_doctor.sandbox.spawner import DescriptorExhaustionError\n"
        "from tests.sandbox.builders import create_node\n"
    )
    command = [sys.executable, "-c", prelude + textwrap.dedent(script)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=300).stdout.splitlines()


def test_closed_standard_descriptors_are_not_reused_and_a_forked_runner_gets_its_own_worker():
    script = """
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        output = os.dup(1)
        os.closerange(0, 3)
        runner = SandboxRunner()
        runner.get_result(create_node("result = df"))
        targets = {os.readlink(f"/proc/self/fd/{descriptor}") for descriptor in range(3)}
        worker_pid = runner.pid
        child_pid = os.fork()
        row_count = runner.get_result(create_node(f"result = df.head({2 if child_pid else 3})")).row_count
        os.write(output, f"{row_count} {runner.pid == worker_pid} {targets}\\n".encode())
    """
    assert sorted(run_owner_script(script)) == ["2 True {'/dev/null'}", "3 False {'/dev/null'}"]


def test_descriptor_exhaustion_is_a_retryable_error_and_never_a_result():
    script = """
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
        warm_runner = SandboxRunner()
        warm_runner.get_result(create_node("result = df"))
        node = create_node("result = df.head(2)")
        for runner in (warm_runner, SandboxRunner()):
            descriptors = []
            try:
                while True:
                    descriptors.append(os.dup(1))
            except OSError:
                pass
            try:
                print(runner.get_result(node))
            except DescriptorExhaustionError as error:
                print(error.__cause__.errno)
            for descriptor in descriptors:
                os.close(descriptor)
            print(runner.get_result(node).row_count)
    """
    assert run_owner_script(script) == [str(errno.EMFILE), "2"] * 2


def test_slow_requests_that_outnumber_the_cores_are_demoted_and_their_workers_replaced(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set())
    with SandboxRunner() as runner:
        node = create_node("import time\nsum(range(10**7))\ntime.sleep(1)\nresult = df")
        assert runner.get_result(node).error == ""
        assert os.sched_getscheduler(runner.pid) == os.SCHED_IDLE
        runner.retain_nodes([node])
        assert runner.get_result(create_node("result = df")).error == ""
        assert os.sched_getscheduler(runner.pid) == os.SCHED_OTHER
