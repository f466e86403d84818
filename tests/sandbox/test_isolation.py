"""Kernel isolation and reply validation. The code in these tests bypasses the RestrictedPython policy."""

import os
import select
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest

import pipeline_doctor
from pipeline_doctor.sandbox.runner import detect_isolation
from tests.sandbox.builders import KEEP_WORKER_CODE, SOURCES, create_node, run_without_syscalls
from tests.server.waiting import wait_for_exit

PRELUDE = KEEP_WORKER_CODE + "os, sys = load('os'), load('sys')\n"
CHANNEL_PRELUDE = (
    PRELUDE + "channel = next(o for o in load('gc').get_objects() if isinstance(o, load('socket').socket))\n"
    "framing = sys.modules['pipeline_doctor.sandbox.framing']\n"
)
NO_LANDLOCK = [(444,), (445,), (446,)]


def run_without_policy(runner, code):
    return runner.run_query("pandas", PRELUDE + code, SOURCES)


@pytest.mark.parametrize(
    "code",
    [
        "pd.read_csv({canary!r})",
        "np.loadtxt({canary!r})",
        "os.open({package!r}, os.O_RDONLY)",
        "os.listdir({directory!r})",
        "os.open('/proc/self/environ', os.O_RDONLY)",
        "os.open('/proc/{owner}/environ', os.O_RDONLY)",
        "df.to_pickle({directory!r} + '/new')",
        "os.open({canary!r}, os.O_RDONLY | os.O_TRUNC)",
        "os.remove({canary!r})",
        "os.rename({canary!r}, {directory!r} + '/new')",
        "os.chmod({canary!r}, 0)",
        "os.mkdir({directory!r} + '/new')",
        "os.fork() or os._exit(0)",
        "os.execv(sys.executable, ['python', '-c', ''])",
        "os.kill({owner}, 0)",
        "load('resource').prlimit(0, 9, (-1, -1))",
    ],
)
def test_host_files_and_processes_are_inaccessible(runner, tmp_path, code):
    canary = tmp_path / "canary"
    canary.write_text("1234567")
    names = {
        "canary": str(canary),
        "directory": str(tmp_path),
        "package": pipeline_doctor.__file__,
        "owner": os.getpid(),
    }
    error = run_without_policy(runner, code.format(**names)).error
    assert "PermissionError" in error or "not allowed to raise" in error
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("canary", "1234567")]


def test_no_socket_opens(runner):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert (
            "PermissionError"
            in run_without_policy(runner, f"load('socket').create_connection({listener.getsockname()})").error
        )
        assert select.select([listener], [], [], 0)[0] == []


@pytest.mark.parametrize(
    "code", ["ATTACH '{path}' AS other", "VACUUM INTO '{path}'", "SELECT load_extension('{path}')"]
)
def test_sql_stays_inside_its_database(runner, tmp_path, code):
    assert runner.run_query("sql", code.format(path=tmp_path / "other.db"), SOURCES).error
    assert list(tmp_path.iterdir()) == []


def test_a_worker_holds_no_secret_no_answer_and_no_other_descriptor(runner):
    reply = run_without_policy(
        runner, "print(dict(os.environ), sorted({m.split('.')[1] for m in sys.modules if 'pipeline_doctor.' in m}))"
    )
    assert reply.printed == "{} ['engines', 'errors', 'sandbox']\n"
    worker = psutil.Process(runner.pid)
    assert worker.num_fds() == 4
    assert "PYTEST_CURRENT_TEST" not in worker.environ()


@pytest.mark.parametrize(
    "forgery",
    [
        "channel.sendall(b'garbage' * 9)",
        "channel.sendall(framing.LENGTH_PREFIX.pack(2, 2**40))",
        "framing.send_message(channel, {'row_count': -1})",
        "framing.send_message(channel, {'error': 'x' * 10**6})",
        "framing.send_message(channel, {'table': {'rows': [[1]]}})",
        "framing.send_message(channel, ['not', 'a', 'reply'])",
    ],
)
def test_a_forged_reply_is_a_crash(runner, forgery):
    assert "crashed" in runner.run_query("pandas", CHANNEL_PRELUDE + forgery, SOURCES).error


def test_code_that_forges_its_reply_is_killed_at_the_cpu_limit(runner):
    ignore = "try: load('signal').signal(24, load('signal').SIG_IGN)\nexcept OSError: pass\n"
    assert (
        runner.run_query(
            "pandas", CHANNEL_PRELUDE + ignore + "framing.send_message(channel, {})\nwhile True: pass", SOURCES
        ).error
        == ""
    )
    worker = psutil.Process(runner.pid)
    for _ in range(600):
        if worker.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.1)
    assert worker.status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    "packed",
    [
        "[('a', 'int64', [0, 8])], [bytes(8)]",
        "[('a', 'large_string', [0, 56, 0])], [b'\\xff' * 56]",
        "[('a', 'extension<pickle>', [0, 48])], [bytes(48)]",
        "[('a', 'int64', [0, 2**62])], []",
        "[('a', 'int64', [])], []",
    ],
)
def test_a_forged_table_is_rejected(runner, packed):
    module = "sys.modules['pipeline_doctor.engines.columns']"
    code = f"{PRELUDE}vars({module})['pack_table'] = lambda _: ({packed})\nresult = df"
    assert runner.get_result(create_node(code)).error == ""
    assert runner.fetch_table(create_node(code)) is None


def test_without_landlock_seccomp_denies_files_and_ordinary_code_runs(tmp_path):
    canary = tmp_path / "canary"
    canary.write_text("secret")
    completed = run_without_syscalls(
        NO_LANDLOCK,
        "from pipeline_doctor.sandbox.runner import SandboxRunner, detect_isolation\n"
        "from tests.sandbox.snippets import SNIPPETS\n"
        "from tests.sandbox.builders import create_node\n"
        f"print(detect_isolation(), SandboxRunner().get_result(create_node('pd.read_csv(\"{canary}\")')).error[:23])\n"
        "print([error for code in SNIPPETS if (error := SandboxRunner().get_result(create_node(code)).error)])",
    )
    assert completed.stdout == "seccomp Line 1: PermissionError\n[]\n", completed.stderr


def test_with_no_isolation_nothing_runs():
    script = "from pipeline_doctor import Environment\nEnvironment().reset()"
    completed = run_without_syscalls([*NO_LANDLOCK, ("seccomp",), ("prctl", 22)], script)
    assert "will not run submitted code without kernel isolation" in completed.stderr
    assert "container" in completed.stderr


def test_it_works_with_every_capability_dropped():
    script = (
        "import ctypes, struct\n"
        "libc = ctypes.CDLL(None)\n"
        "libc.prctl(38, 1, 0, 0, 0)\n"
        "assert libc.capset(struct.pack('Ii', 0x20080522, 0), bytes(24)) == 0\n"
        "from pipeline_doctor.sandbox.runner import SandboxRunner, detect_isolation\n"
        "from tests.sandbox.builders import create_node\n"
        "runner = SandboxRunner()\n"
        "print(detect_isolation(), runner.get_result(create_node('result = df')).row_count)\n"
        "print(*(line for line in open(f'/proc/{runner.pid}/status') if 'CapEff' in line))"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert output.split() == [detect_isolation(), "6", "CapEff:", "0" * 16]


def test_no_worker_outlives_its_owner():
    script = (
        "from pipeline_doctor.sandbox.runner import SandboxRunner\n"
        "from tests.sandbox.builders import create_node\n"
        "runner = SandboxRunner()\n"
        "print(runner.get_result(create_node('result = df')).row_count, flush=True)\n"
        "runner.get_result(create_node('while True: pass'))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as owner:
        assert owner.stdout.readline() == b"6\n"
        descendants = psutil.Process(owner.pid).children(recursive=True)
        owner.send_signal(signal.SIGKILL)
    assert len(descendants) >= 2
    wait_for_exit(descendants)
