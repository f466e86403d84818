"""The cost of `eval`, `report` and CLI start-up, as ratios of CPU time within one run.

python -m benchmarks.evaluation [--small]
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

from benchmarks.timing import get_cpu_seconds
from pipeline_doctor.baseline.evaluation import evaluate, slots
from pipeline_doctor.baseline.player import Player
from pipeline_doctor.baseline.records import EpisodeOutcome, EpisodeResult, EpisodeSlot, Transcript
from pipeline_doctor.baseline.report import summaries
from pipeline_doctor.baseline.results import Results
from pipeline_doctor.baseline.results_writer import ResultsWriter
from pipeline_doctor.baseline.scripted_agents import run_scripted_agent
from pipeline_doctor.baseline.settings import Settings
from pipeline_doctor.env.environment import Environment
from pipeline_doctor.tasks.catalog import DIFFICULTIES, load_named_tasks

SPARE_WORKER_DELAY_SECONDS = 0.3
"""The sandbox forks spare workers after the episode that used the last ones, and that CPU time must be counted."""


def measure_cpu_seconds(function: Callable[[], object]) -> float:
    start = get_cpu_seconds()
    function()
    time.sleep(SPARE_WORKER_DELAY_SECONDS)
    return get_cpu_seconds() - start


def report_ratio(
    label: str, function: Callable[[], object], baseline: Callable[[], object], *, round_count: int, target: str
) -> None:
    """Print the ratio of the CPU time of `function` to that of `baseline`, after one warm-up call of each."""
    function()
    baseline()
    samples = [(measure_cpu_seconds(function), measure_cpu_seconds(baseline)) for _ in range(round_count)]
    ratios = [seconds / baseline_seconds for seconds, baseline_seconds in samples]
    medians = " against ".join(f"{median(durations):.2f} s" for durations in zip(*samples, strict=True))
    print(f"{label}: {median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f}; {medians}; target {target})")


def report_eval_overhead(output_directory: Path, repeat_count: int, round_count: int) -> None:
    """The warm-up call builds the tasks, so their cost does not mask the overhead of `eval`."""
    task_ids = [task_id for task_id, task in load_named_tasks().items() if task.family == "classic"]
    episode_slots = slots(task_ids, repeats=repeat_count)
    settings = Settings("reference")
    run_counter = count()

    def run_episode(slot: EpisodeSlot) -> None:
        with Environment() as env:
            run_scripted_agent(env, "reference", slot.task_id)

    def run_directly(concurrency: int) -> None:
        with ThreadPoolExecutor(concurrency) as pool:
            list(pool.map(run_episode, episode_slots))

    def run_evaluation(concurrency: int) -> None:
        with closing(Player(settings)) as player:
            evaluate(
                settings, episode_slots, output_directory / f"eval-{next(run_counter)}.db", player.play, concurrency
            )

    for concurrency, baseline_concurrency in ((1, 1), (4, 4), (4, 1)):
        report_ratio(
            f"eval of {len(episode_slots)} episodes, {concurrency} at once, against {baseline_concurrency} directly",
            partial(run_evaluation, concurrency),
            partial(run_directly, baseline_concurrency),
            round_count=round_count,
            target="at most 1.10x",
        )


def write_synthetic_results(output_directory: Path, episode_count: int) -> Path:
    path = output_directory / f"{episode_count}.db"
    rng = random.Random(0)
    transcript = Transcript(messages=[{"role": "user", "content": "x" * 1000}])
    with ResultsWriter(path) as writer:
        run = writer.get_or_create_run("synthetic", {})
        for episode_index in range(episode_count):
            task_index, repeat = divmod(episode_index, 4)
            score = rng.choice([0.0, rng.random() * 0.9, 1.0])
            difficulty = DIFFICULTIES[task_index % 4]
            outcome = EpisodeOutcome(
                task_id=f"train-{difficulty}-{task_index}",
                seed=0,
                repeat=repeat,
                pipeline=f"pipeline_{task_index % 21}",
                difficulty=difficulty,
                score=score,
                solved=score == 1,
                reward=score,
                fault_families=[f"family_{task_index % 11}"],
            )
            writer.add_episode(run, EpisodeResult(outcome, transcript))
    return path


def summarize_results(path: Path) -> None:
    with Results(path) as results:
        summaries(results)


def run_python(*arguments: str) -> None:
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="run at a fifth of the size")
    repeat_count, episode_count, round_count = (4, 2_000, 3) if parser.parse_args().small else (20, 10_000, 5)
    for command in ("--help", "tasks"):
        report_ratio(
            f"{command}, against importing pandas",
            partial(run_python, "-m", "pipeline_doctor.cli.main", command),
            partial(run_python, "-c", "import pandas"),
            round_count=round_count,
            target="under 2x",
        )
    with tempfile.TemporaryDirectory() as directory:
        report_ratio(
            f"report on {10 * episode_count:,} episodes against {episode_count:,}, excluding start-up",
            partial(summarize_results, write_synthetic_results(Path(directory), 10 * episode_count)),
            partial(summarize_results, write_synthetic_results(Path(directory), episode_count)),
            round_count=round_count,
            target="at most 12x",
        )
        report_eval_overhead(Path(directory), repeat_count, round_count)


if __name__ == "__main__":
    main()
