"""Checks of synthesised tasks: `python -m benchmarks.synthesis plans|survey|report|recall|cost`."""

import json
from collections import Counter, defaultdict
from compression import zstd
from dataclasses import asdict
from itertools import count as count_from
from pathlib import Path
from random import Random
from statistics import fmean, median
from typing import Any

import typer

from benchmarks.rival_checks import check_rivals
from benchmarks.timing import get_cpu_seconds, print_table
from benchmarks.workload import draw_task_index, measure_bare_seconds
from pipeline_doctor import Environment
from pipeline_doctor.baseline.recall import MEMORY_PATH, learn_repairs
from pipeline_doctor.baseline.scripted_agents import run_scripted_agent
from pipeline_doctor.env.episode import Episode
from pipeline_doctor.env.rendering import render
from pipeline_doctor.tasks.catalog import GeneratedTaskId
from pipeline_doctor.tasks.synthesis.builder import create_streams, synthesize_task
from pipeline_doctor.tasks.synthesis.candidate import sample_tier_plan
from pipeline_doctor.tasks.tiers import TIERS

TIER_NAMES = ("easy", "medium", "hard", "expert")
ROW_COUNT = 1_000

app = typer.Typer()


def get_task_id(position: int) -> GeneratedTaskId:
    index, tier_index = divmod(position, len(TIER_NAMES))
    return GeneratedTaskId("train", TIER_NAMES[tier_index], index)


def count_unique_plans(task_count: int) -> int:
    """Count the tasks whose first sampled plan has a structure that no other's has."""
    task_ids = map(get_task_id, range(task_count))
    plans = (
        sample_tier_plan("train", TIERS[item.difficulty], create_streams(item, 0, "", 0)("plan")) for item in task_ids
    )
    return sum(count == 1 for count in Counter(plan.get_structure() for plan in plans).values())


@app.command("plans")
def report_plans(count: int = 10_000) -> None:
    """Count the plans that are unique once names, constants, engines and styles are ignored."""
    print(f"{count_unique_plans(count):,} of {count:,} plans are unique")


def survey_task(task_id: GeneratedTaskId, *, checks_fairness: bool) -> dict[str, Any]:
    synthesis = synthesize_task(task_id, 0, "", TIERS[task_id.difficulty], ROW_COUNT)
    task, candidate = synthesis.task, synthesis.candidate
    record: dict[str, Any] = {
        "id": task.id,
        "faults": [(fault.kind, fault.stage_id) for fault in task.faults],
        "stages": {stage.id: (stage.code, candidate.pipeline.get_stage(stage.id).code) for stage in task.stages},
        "notices": [
            (release.notice, release is telemetry.real_release)
            for telemetry in candidate.telemetries
            for release in telemetry.releases
        ],
        "rules": [(rule.operator_id, rule in synthesis.stated_rules) for _, rule in candidate.plan.iterate_rules()],
    }
    if checks_fairness:
        episode = Episode(task, "final")
        for action in task.build_solution():
            episode.step(action)
        record["solved"] = episode.get_grade().solved
        outcomes = check_rivals(synthesis, Random(task.id), rival_count=2, mutation_count=4)
        record["rivals"] = [asdict(outcome) for outcome in outcomes]
    return record


@app.command("survey")
def run_survey(output: Path, start: int = 0, stop: int = 2_000, step: int = 1, fairness_count: int = 1_000) -> None:
    """Build train tasks, and append a JSON line for each to `output`. Rivals are run on the first `fairness_count`."""
    with output.open("a") as file:
        for position in range(start, stop, step):
            record = survey_task(get_task_id(position), checks_fairness=position < fairness_count)
            print(json.dumps(record), file=file, flush=True)


@app.command("report")
def report_survey(files: list[Path], write_memory: bool = False) -> None:
    """Summarise survey files. `--write-memory` stores what the recalling agent learns from them."""
    from benchmarks.text_classifier import compute_auc  # scikit-learn is slow to import.

    records = [json.loads(line) for path in files for line in path.read_text().splitlines()]
    kinds = Counter(kind for record in records for kind, _ in record["faults"])
    shares = ", ".join(f"{kind} {count / kinds.total():.1%}" for kind, count in kinds.most_common(5))
    print(f"{len(records):,} tasks, {kinds.total():,} faults of {len(kinds)} kinds; most frequent: {shares}")
    notices = [(text, is_real, record["id"]) for record in records for text, is_real in record["notices"]]
    print(
        "AUC of real notices by wording: {:.3f} within tasks, {:.3f} pooled".format(
            *compute_auc(*zip(*notices, strict=True))
        )
    )
    stages = []
    for record in records:
        is_wrong_option = {stage_id: kind.startswith("wrong_") for kind, stage_id in record["faults"]}
        stages += [
            (code, stage_id in is_wrong_option, record["id"])
            for stage_id, (code, _) in record["stages"].items()
            if is_wrong_option.get(stage_id, True)
        ]
    print(
        "AUC of wrong-option stages by code: {:.3f} within tasks, {:.3f} pooled".format(
            *compute_auc(*zip(*stages, strict=True))
        )
    )
    checked = [record for record in records if "solved" in record]
    print(f"the reference solves {sum(record['solved'] for record in checked):,} of {len(checked):,}")
    rivals = [rival | {"id": record["id"]} for record in checked for rival in record["rivals"]]
    outcomes = Counter((rival["origin"], rival["agrees_with_evidence"], rival["solves"]) for rival in rivals)
    print_table(
        "Rivals",
        ["origin", "agrees with the evidence", "solves", "count"],
        [(*key, count) for key, count in sorted(outcomes.items())],
    )
    for rival in rivals:
        if rival["solves"] != rival["agrees_with_evidence"]:
            print(rival["id"], rival["origin"], rival["changed_line"][:200])
    if write_memory:
        memory = learn_repairs(pair for record in records for pair in record["stages"].values())
        MEMORY_PATH.write_bytes(zstd.compress(json.dumps(memory).encode(), level=19))


def measure_recall(tier: str, task_count: int) -> list[float]:
    """Return the recalling agent's scores on train tasks that it has not seen, false alarms aside."""
    scores: list[float] = []
    with Environment() as env:
        for index in count_from(1_000_000):
            grade = run_scripted_agent(env, "recall", f"train-{tier}-{index}")
            scores += [grade.score] * bool(env.task.faults)
            if len(scores) == task_count:
                break
    return scores


@app.command("recall")
def report_recall(count: int = 100) -> None:
    """Score the recalling agent on new tasks of each tier."""
    scores = {tier: measure_recall(tier, count) for tier in TIER_NAMES}
    rows = [(tier, f"{fmean(values):.3f}", values.count(1.0)) for tier, values in scores.items()]
    print_table(f"The recalling agent on {count} tasks of each tier", ["tier", "mean score", "solved"], rows)


@app.command("cost")
def report_cost(count: int = 20) -> None:
    """Measure the first reset, in CPU time of all processes, and the first prompt. Warehouse gets a fifth as many."""
    rows = []
    with Environment() as env:
        env.reset("train-hard-0")
        for tier in TIERS:
            values = defaultdict(list)
            first_index = draw_task_index()
            for index in range(first_index, first_index + (count // 5 if tier == "warehouse" else count)):
                start = get_cpu_seconds()
                observation = env.reset(f"train-{tier}-{index}")
                seconds = get_cpu_seconds() - start
                values["reset"].append(seconds * 1e3)
                values["bare"].append(measure_bare_seconds(env.task) * 1e3)
                values["stages"].append(len(env.task.stages))
                values["prompt"].append(len(render(observation)))
            reset, bare, stages = (fmean(values[name]) for name in ("reset", "bare", "stages"))
            rows.append(
                (
                    tier,
                    stages,
                    bare,
                    reset,
                    reset / bare,
                    reset / stages,
                    median(values["prompt"]),
                    max(values["prompt"]),
                )
            )
    headers = ["tier", "stages", "B, ms", "reset, ms", "reset, B", "ms a stage", "median prompt, characters", "longest"]
    print_table("First reset", headers, rows)


if __name__ == "__main__":
    app()
