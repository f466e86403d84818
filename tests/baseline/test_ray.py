import os
import subprocess
import sys
import tempfile
import threading
from dataclasses import replace
from pathlib import Path
from subprocess import PIPE

import pytest

from pipeline_doctor import Environment, solution
from pipeline_doctor.tasks.packs.store import TaskPack
from tests.baseline.mock_chat import TASK_ID, build_tool_reply, invoke_cli, read_episodes

TASK_IDS = (TASK_ID, "multi_stage_logic_bug")
CLUSTER_CPU_COUNT = 2


def test_cluster_with_a_node_failure_matches_a_local_run(chat, tmp_path):
    pytest.importorskip("ray")
    from tests.baseline import ray_cluster

    fixes = [solution(task)[0] for task in TASK_IDS]
    reply = build_tool_reply(*fixes, {"action_type": "finish"})
    arguments = ["eval", "--tasks", ",".join(TASK_IDS), "--repeats", "4", "--model", "m", "--base-url", chat.url]
    chat.script = [reply]
    invoke_cli(*arguments, "--db", tmp_path / "local.db")
    local_episodes = read_episodes(tmp_path / "local.db")
    request_received = threading.Semaphore(0)
    node_killed = threading.Event()

    def reply_after_node_kill(request):
        request_received.release()
        node_killed.wait()
        return reply

    chat.script = [reply_after_node_kill]
    chat.requests = []
    # Ray's socket paths must be short.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:
        env = os.environ | ray_cluster.build_environment(Path(home))
        with subprocess.Popen(
            [sys.executable, ray_cluster.__file__], env=env, stdin=PIPE, stdout=PIPE, text=True
        ) as cluster_process:
            address = next(line for line in cluster_process.stdout if line.startswith("address")).split()[1]
            arguments += ["--db", tmp_path / "ray.db", "--ray", address]
            with subprocess.Popen(
                [sys.executable, "-m", "pipeline_doctor.cli.main", *arguments], env=env
            ) as eval_process:
                try:
                    assert all(request_received.acquire(timeout=180) for _ in range(CLUSTER_CPU_COUNT))
                    print(file=cluster_process.stdin, flush=True)
                    assert "killed\n" in cluster_process.stdout
                    node_killed.set()
                    assert eval_process.wait(240) == 0
                finally:
                    node_killed.set()
                    eval_process.kill()
            arguments = ["build", "--split", "train", "--difficulty", "starter", "-n", "2", "--ray", address]
            command = [sys.executable, "-m", "pipeline_doctor.cli.main", *arguments, "--output", tmp_path / "ray.pack"]
            subprocess.run(command, env=env, check=True, timeout=240)

    with Environment(pack=tmp_path / "ray.pack") as packed, Environment() as built:
        assert len(TaskPack.open_existing(tmp_path / "ray.pack", built.tasks.pack_settings).list_keys()) == 2
        assert packed.reset("train-starter-1") == built.reset("train-starter-1")

    def normalize_episodes(episodes):
        return [(replace(outcome, seconds=0, id=None), transcript) for outcome, transcript in episodes]

    assert normalize_episodes(read_episodes(tmp_path / "ray.db")) == normalize_episodes(local_episodes)
    assert len({outcome.score for outcome, _ in local_episodes}) == 2
    assert len(chat.requests) > len(local_episodes), "the dead node's episode was played again"
