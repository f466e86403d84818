"""A server under load, on loopback: `python -m benchmarks.load sessions|episodes|overhead|cores|loops|kills`."""

import json
import os
import random
import threading
import time
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import cycle, takewhile
from statistics import fmean, median
from typing import Annotated

import psutil
import typer
from websockets.sync.client import connect

from benchmarks.load_clients import (
    RETRY_SECONDS,
    ResourceUsage,
    generate_task_ids,
    map_in_threads,
    measure_resource_usage,
    record_scripts,
    repeat_scripts,
    run_scripts,
    start_server,
)
from benchmarks.timing import measure_seconds, print_table
from benchmarks.workload import build_resubmit_action, measure_bare_seconds
from pipeline_doctor import Environment
from pipeline_doctor.http_client import HttpEnvironment
from tests.server.calls import FINISH, FIX, INFINITE_LOOP, INSPECT, expect_ok, get_metric, reset_session, run_step

SETTLE_SECONDS = 2

app = typer.Typer(help=__doc__, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

CountOption = Annotated[int, typer.Option(min=1, max=100_000)]
TaskCountOption = Annotated[int, typer.Option(min=1, max=1_000, help="Distinct generated tasks.")]
TaskIdsOption = Annotated[list[str] | None, typer.Option(help="Use these tasks instead of generated ones.")]
ClientsOption = Annotated[int, typer.Option(min=1, max=64)]
WorkersOption = Annotated[int, typer.Option(min=1, max=8, help="Server processes.")]


@app.command("sessions")
def measure_sessions(
    count: CountOption = 1_000, tasks: TaskCountOption = 125, clients: ClientsOption = 8, workers: WorkersOption = 2
) -> None:
    """Measure memory with `count` open sessions, each one step into its episode. Target: 4 GB for 1,000."""
    task_ids = generate_task_ids(tasks)
    with start_server(workers, max_sessions=count) as server:

        def start_episode(index: int) -> str:
            response = expect_ok(server.http.post("/reset", json={"task_id": task_ids[index * tasks // count]}))
            action = {"action_type": "inspect_data", "stage_id": response["observation"]["outputs"][0]}
            return run_step(server.http, response["session_id"], action)["session_id"]

        def finish_episode(session_id: str) -> bool:
            return run_step(server.http, session_id, FINISH)["observation"]["step_count"] == 2

        initial_usage = measure_resource_usage(server)
        session_ids = map_in_threads(start_episode, range(count), clients)
        loaded_usage = measure_resource_usage(server)
        finished_count = sum(map_in_threads(finish_episode, session_ids, clients))
    print_table(
        f"Open sessions on {tasks} tasks; {finished_count:,} then finished",
        ["sessions", *ResourceUsage._fields],
        [(0, *initial_usage), (count, *loaded_usage)],
    )


@app.command("episodes")
def measure_episodes(
    count: CountOption = 10_000,
    tasks: TaskCountOption = 24,
    task: TaskIdsOption = None,
    clients: ClientsOption = 8,
    workers: WorkersOption = 2,
) -> None:
    """Report wrong rewards and resource usage after each tenth of `count` episodes. Any error stops the run."""
    scripts = record_scripts(task or generate_task_ids(tasks))
    rows = []
    episode_count = 0
    mismatch_count = 0
    with start_server(workers) as server:
        for tenth in range(1, 11):
            batch = repeat_scripts(scripts, count * tenth // 10 - episode_count)
            start_time = time.perf_counter()
            mismatch_count += run_scripts(server.url, batch, clients).count(False)
            rate = len(batch) / (time.perf_counter() - start_time)
            episode_count += len(batch)
            time.sleep(SETTLE_SECONDS)
            log_megabytes = server.db.stat().st_size / 2**20
            rows.append((episode_count, mismatch_count, rate, *measure_resource_usage(server), log_megabytes))
    headers = ["episodes", "wrong", "per second", *ResourceUsage._fields, "log megabytes"]
    print_table(f"Episodes on {len(scripts)} tasks", headers, rows)
    raise typer.Exit(mismatch_count > 0)


@app.command("overhead")
def measure_overhead(tasks: TaskCountOption = 12, rounds: Annotated[int, typer.Option(min=1, max=100)] = 7) -> None:
    """Measure what a `submit_fix` costs beyond the same step in process, client included. Target: 0.3 B."""
    rows = []
    with (
        start_server(1) as server,
        Environment() as local_env,
        HttpEnvironment(server.url, "") as http_env,
        connect(f"ws://127.0.0.1:{server.port}/ws", proxy=None) as socket,
    ):

        def send_message(message_type: str, data: object) -> None:
            socket.send(json.dumps({"type": message_type, "data": data}))
            if (response := json.loads(socket.recv()))["type"] != "observation":
                raise RuntimeError(f"expected an observation, got {response!r}")

        step_functions = {"local": local_env.step, "http": http_env.step, "socket": partial(send_message, "step")}
        for task_id in generate_task_ids(tasks):
            local_env.reset(task_id)
            stages = local_env.task.stages[: local_env.task.max_steps - 1]
            durations: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
            for _ in range(rounds):
                local_env.reset(task_id)
                http_env.reset(task_id)
                send_message("reset", {"task_id": task_id})
                for stage in stages:
                    action = build_resubmit_action(stage)
                    for transport in random.sample(list(step_functions), len(step_functions)):
                        durations[transport, stage.id].append(measure_seconds(step_functions[transport], action))
            bare_seconds = measure_bare_seconds(local_env.task)
            local_cost, http_cost, socket_cost = (
                fmean(median(durations[transport, stage.id]) for stage in stages) / bare_seconds
                for transport in step_functions
            )
            rows.append((task_id, 1000 * bare_seconds, local_cost, http_cost - local_cost, socket_cost - local_cost))
    rows.append(("median", *(median(row[column] for row in rows) for column in range(1, 5))))
    print_table("A step, in B", ["task", "B in ms", "in process", "HTTP adds", "WebSocket adds"], rows)


@app.command("cores")
def measure_scaling(count: CountOption = 400, tasks: TaskCountOption = 8, clients: ClientsOption = 16) -> None:
    """Measure episodes per second with the server, sandbox and clients on one core, then two. Target: 1.7x."""
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        raise typer.BadParameter(f"this needs 2 cores, and {len(cores)} is available")
    scripts = record_scripts(generate_task_ids(tasks))
    rates = []
    for core_count in (1, 2):
        os.sched_setaffinity(0, cores[:core_count])  # New threads and processes inherit the affinity.
        with start_server(core_count) as server:
            run_scripts(server.url, repeat_scripts(scripts, min(count, 8 * tasks)), clients)
            rates.append(count / measure_seconds(run_scripts, server.url, repeat_scripts(scripts, count), clients))
    rows = [(core_count, rate, rate / rates[0]) for core_count, rate in enumerate(rates, 1)]
    print_table("Episodes per second", ["cores", "per second", "against one core"], rows)


@app.command("loops")
def measure_loop_interference(
    count: Annotated[int, typer.Option(min=1, max=1_000, help="Sessions in an infinite loop.")] = 100,
    episodes: Annotated[int, typer.Option(min=1, max=100, help="Normal episodes to time.")] = 10,
    delay: Annotated[float, typer.Option(min=0, help="Seconds from sending the loops to the first timed step.")] = 5,
    workers: WorkersOption = 1,
) -> None:
    """Measure the latency of normal steps beside `count` sessions in `while True: pass`. Target: at most 2 s."""
    with start_server(workers) as server, ThreadPoolExecutor(count) as executor:

        def measure_steps() -> list[float]:
            durations = []
            for _ in range(episodes):
                with HttpEnvironment(server.url, "", retry_seconds=0) as env:
                    env.reset()
                    durations += [measure_seconds(env.step, action) for action in (INSPECT, FIX)]
                    if not env.grade().solved:
                        raise RuntimeError("the reference fix did not solve the episode")
            return durations

        def run_loops(session_id: str) -> None:
            with HttpEnvironment(server.url, "", session_id=session_id, retry_seconds=0) as env:
                while True:
                    if env.step(INFINITE_LOOP)[2]:
                        env.reset()

        idle_durations = measure_steps()
        session_ids = [reset_session(server.http) for _ in range(count)]
        try:
            futures = [executor.submit(run_loops, session_id) for session_id in session_ids]
            time.sleep(delay)
            loaded_durations = measure_steps()
            looping_count = sum(not future.done() for future in futures)
        finally:
            server.kill()  # Each loop then ends with `ServerUnavailable`.
    print_table(
        "Latency of a normal step",
        ["looping sessions", "median seconds", "max seconds"],
        [
            (0, median(idle_durations), max(idle_durations)),
            (looping_count, median(loaded_durations), max(loaded_durations)),
        ],
    )
    raise typer.Exit(looping_count < count)


@app.command("kills")
def check_kill_recovery(
    count: Annotated[int, typer.Option(min=1, max=1_000)] = 100,
    tasks: TaskCountOption = 8,
    task: TaskIdsOption = None,
    clients: ClientsOption = 4,
    workers: WorkersOption = 2,
    seed: int = 0,
) -> None:
    """Send SIGKILL to sandbox workers and to the whole server during episodes. No step or score may differ."""
    scripts = record_scripts(task or generate_task_ids(tasks))
    rng = random.Random(seed)
    stop_event = threading.Event()
    kill_counts = {"sandbox worker": 0, "server": 0}
    with start_server(workers) as server, ThreadPoolExecutor(clients) as executor:

        def run_until_stopped() -> list[bool]:
            pending = takewhile(lambda _: not stop_event.is_set(), cycle(scripts))
            return [matches for script in pending for matches in run_scripts(server.url, [script], 1, RETRY_SECONDS)]

        def count_steps() -> float:
            return get_metric(server.http, "step_seconds_count")

        futures = [executor.submit(run_until_stopped) for _ in range(clients)]
        try:
            while sum(kill_counts.values()) < count:
                # The interval is in steps, so that episodes progress between kills however slow a restart is.
                next_kill_step = count_steps() + rng.randint(1, 20)
                while count_steps() < next_kill_step and not any(map(Future.done, futures)):
                    time.sleep(rng.uniform(0, 0.1))
                if rng.random() < 0.3:
                    server.kill()
                    server.start()
                    kill_counts["server"] += 1
                elif sandbox_workers := server.list_sandbox_workers():
                    with suppress(psutil.NoSuchProcess):
                        rng.choice(sandbox_workers).kill()
                        kill_counts["sandbox worker"] += 1
        finally:
            stop_event.set()
        results = [matches for future in futures for matches in future.result()]
    headers = [*(f"{name} kills" for name in kill_counts), "episodes", "episodes that differ"]
    print_table("Kills during episodes", headers, [(*kill_counts.values(), len(results), results.count(False))])
    raise typer.Exit(not all(results))


if __name__ == "__main__":
    app()
