"""Each test runs in a new interpreter, because fork hooks cannot be unregistered."""

import subprocess
import sys
from textwrap import dedent

PRELUDE = """
import os, signal, threading, time
from pipeline_doctor import fork_safety

entered = threading.Event()
forking = threading.Event()

def fork_during(thread_function, child_function):
    threading.Thread(target=thread_function, daemon=True).start()
    entered.wait()
    os.register_at_fork(before=forking.set)
    if os.fork() == 0:
        signal.alarm(120)
        print(child_function(), flush=True)
        os._exit(0)
    assert os.wait()[1] == 0, "the child failed or timed out"

def block_forever():
    entered.set()
    threading.Event().wait()
"""


def run_script(script, directory):
    command = [sys.executable, "-c", PRELUDE + dedent(script)]
    result = subprocess.run(command, cwd=directory, capture_output=True, text=True, timeout=240, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


def test_child_resets_the_task_that_another_thread_was_building(tmp_path):
    script = """
    from pipeline_doctor import Environment
    from pipeline_doctor.tasks import cache

    build_classic_task = cache.build_classic_task

    def build_after_fork_starts(*arguments):
        entered.set()
        forking.wait()
        return build_classic_task(*arguments)

    def solve_task():
        with Environment() as env:
            env.reset("dtype_cast_failure")
            return sum(env.step(action)[1] for action in env.task.build_solution())

    cache.build_classic_task = build_after_fork_starts
    fork_during(lambda: cache.TaskLoader().get_task("dtype_cast_failure"), solve_task)
    """
    assert run_script(script, tmp_path) == ["1.0"]


def test_child_acquires_a_lock_that_another_thread_held(tmp_path):
    script = """
    lock = fork_safety.ForkSafeLock()

    def hold_lock():
        with lock:
            block_forever()

    def acquire_lock():
        with lock:
            return "acquired"

    fork_during(hold_lock, acquire_lock)
    """
    assert run_script(script, tmp_path) == ["acquired"]


def test_child_recomputes_a_pending_value_and_inherits_stored_ones(tmp_path):
    script = """
    fork_safety.MAX_FORK_DELAY_SECONDS = 0.01
    parent_pid = os.getpid()

    @fork_safety.single_flight_cache(8)
    def get_origin(key):
        if os.getpid() != parent_pid:
            return "child"
        if key == "pending":
            block_forever()
        return "parent"

    get_origin("stored")
    fork_during(lambda: get_origin("pending"), lambda: get_origin("pending") + " " + get_origin("stored"))
    print(get_origin("after the fork"))
    """
    assert run_script(script, tmp_path) == ["child", "parent", "parent"]


def test_child_imports_a_module_that_a_cached_call_was_importing(tmp_path):
    (tmp_path / "slow_module.py").write_text(
        "from __main__ import entered, forking, time\nentered.set()\nforking.wait()\ntime.sleep(0.1)\nVALUE = 7\n"
    )
    script = """
    @fork_safety.single_flight_cache(8)
    def import_value(key):
        import slow_module
        return slow_module.VALUE

    fork_during(lambda: import_value("parent"), lambda: import_value("child"))
    """
    assert run_script(script, tmp_path) == ["7"]
