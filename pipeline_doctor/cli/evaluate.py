"""The `eval` command."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Option

from pipeline_doctor.cli import PackOption, PipelinesOption, TiersOption, app, report_user_errors

if TYPE_CHECKING:
    from pipeline_doctor.baseline.evaluation import ProgressCallback, RunProgress
    from pipeline_doctor.baseline.records import EpisodeResult

DEFAULT_CONCURRENCY = 4
INTERRUPTED_EXIT_STATUS = 130


@app.command("eval")
@report_user_errors()
def run_evaluation(
    tasks: Annotated[str | None, Option(metavar="ID,...", help="The tasks to play.")] = None,
    split: Annotated[str | None, Option(help="Play generated tasks: train, validation, test or your pipeline.")] = None,
    task_count: Annotated[
        int | None, Option("-n", min=1, max=1_000_000, help="The number of tasks from the split.")
    ] = None,
    difficulty: Annotated[
        str | None, Option(help="One tier of the split, instead of cycling from easy to expert.")
    ] = None,
    seeds: Annotated[str, Option("--seeds", "--seed", metavar="N,...", help="Play each task with each seed.")] = "0",
    repeats: Annotated[int, Option(min=1, max=10_000, help="Episodes for each task and seed.")] = 1,
    feedback: Annotated[Literal["live", "final"] | None, Option(help="Overrides each task's default.")] = None,
    pipeline_directories: PipelinesOption = None,
    tier_file: TiersOption = None,
    pack_path: PackOption = None,
    agent: Annotated[str | None, Option(help="A scripted agent, such as reference or nothing.")] = None,
    command: Annotated[
        str | None, Option(help="A terminal agent: a shell command that runs in a fresh workspace for each episode.")
    ] = None,
    model: Annotated[str | None, Option(help="A model's name, overriding OPENAI_MODEL.")] = None,
    base_url: Annotated[str | None, Option(help="Its endpoint, overriding OPENAI_BASE_URL.")] = None,
    mode: Annotated[Literal["tools", "json"], Option(help="Native tool calls, or JSON in plain replies.")] = "tools",
    temperature: Annotated[float | None, Option(min=0, max=2, help="Overrides the endpoint's default.")] = None,
    max_tokens: Annotated[int | None, Option(min=1, help="The token limit of one reply.")] = None,
    api: Annotated[
        Literal["chat", "responses"] | None, Option(help="The default is chat, unless the model requires responses.")
    ] = None,
    reasoning_effort: Annotated[
        str | None, Option(help="Such as low or high; the provider defines the values.")
    ] = None,
    context_tokens: Annotated[
        int | None, Option(min=1, help="Shorten the history to keep a request and its reply within this many tokens.")
    ] = None,
    retries: Annotated[int, Option(min=0, max=100, help="Retries of a failed request to the model.")] = 5,
    timeout: Annotated[
        int | None, Option(min=1, max=86_400, help="Seconds to wait for one reply (600), or for --command (1800).")
    ] = None,
    results_path: Annotated[Path, Option("--db", metavar="FILE", help="The results file.")] = Path("results.db"),
    label: Annotated[str | None, Option(help="Names the run. A new label starts a new run.")] = None,
    concurrency: Annotated[
        int | None, Option(min=1, max=1024, help=f"Concurrent episodes: {DEFAULT_CONCURRENCY}, or Ray's CPU count.")
    ] = None,
    url: Annotated[str | None, Option(help="Play on this server, with the token in PIPELINE_DOCTOR_TOKEN.")] = None,
    ray_address: Annotated[
        str | None, Option("--ray", metavar="ADDRESS", help="Spread the episodes over this Ray cluster.")
    ] = None,
    log_lines: Annotated[bool, Option("--log-lines", help="Print OpenEnv's START, STEP and END lines.")] = False,
) -> None:
    """Run episodes with a model, a command or a scripted agent. Repeating it runs only the unscored episodes."""
    if agent is not None and (model or base_url):
        raise ValueError("give either --agent or --model")
    if command is not None and (agent is not None or model or base_url):
        raise ValueError("--command replaces --agent, --model and --base-url: put the agent's options in the command")
    if not ((split and task_count) if tasks is None else (split, task_count, difficulty) == (None, None, None)):
        raise ValueError("give either --tasks ID,... or --split S -n N")
    seed_values = _parse_seeds(seeds)
    if not (url or ray_address):
        from pipeline_doctor.sandbox import spawner

        # The fork server starts in parallel with the slow imports below.
        spawner.start_fork_server()
    from pipeline_doctor.baseline.command_agent import check_salted_task_ids
    from pipeline_doctor.baseline.evaluation import evaluate, slots
    from pipeline_doctor.baseline.player import Player
    from pipeline_doctor.baseline.settings import Command, Model, Settings
    from pipeline_doctor.integrations.selection import select_task_ids

    model_options = {
        "mode": mode,
        "temperature": temperature,
        "max_tokens": max_tokens,
        "api": api,
        "reasoning_effort": reasoning_effort,
        "context_tokens": context_tokens,
        "retries": retries,
    }
    selected_agent: str | Model | Command
    if command is not None:
        selected_agent = Command(command, timeout or Command.timeout)
    elif agent is not None:
        selected_agent = agent
    else:
        selected_agent = Model.from_environment(model, base_url, timeout=timeout or Model.timeout, **model_options)
    settings = Settings(
        agent=selected_agent,
        feedback=feedback,
        pipelines=tuple(directory.resolve() for directory in pipeline_directories or ()),
        tiers=tier_file,
        pack=pack_path.resolve() if pack_path else None,
        url=url,
        token=os.environ.get("PIPELINE_DOCTOR_TOKEN") if url else None,
        label=label,
    )
    task_ids = select_task_ids(
        split=split,
        difficulty=difficulty,
        task_count=task_count or 0,
        listed_ids=tasks,
        custom_pipeline_names=settings.custom_pipeline_names,
        tier_names=settings.resolved_tiers,
    )
    if command is not None:
        check_salted_task_ids(task_ids)
    requested_slots = slots(task_ids, seed_values, repeats)
    try:
        with ExitStack() as stack:
            if ray_address is None:
                run_episode = stack.enter_context(closing(Player(settings))).play
                default_concurrency = DEFAULT_CONCURRENCY
            else:
                from pipeline_doctor.integrations.ray import RayCluster

                cluster = stack.enter_context(closing(RayCluster(ray_address, settings)))
                run_episode = cluster.play_episode
                default_concurrency = cluster.cpu_count
            progress = evaluate(
                settings,
                requested_slots,
                results_path,
                run_episode,
                concurrency=concurrency or default_concurrency,
                on_progress=stack.enter_context(_display_progress(settings.name if log_lines else None)),
            )
    except KeyboardInterrupt:
        typer.echo(f"Interrupted. Finished episodes are in {results_path}; run the same command to resume.", err=True)
        raise typer.Exit(INTERRUPTED_EXIT_STATUS) from None
    _print_summary(progress, results_path, to_stderr=log_lines)
    if unscored_count := len(progress.unscored_errors):
        raise ValueError(
            f"{unscored_count:,} of {progress.total_count:,} episodes are unscored; run again to retry them"
        )


def _parse_seeds(seeds: str) -> list[int]:
    try:
        return [int(seed) for seed in seeds.split(",")]
    except ValueError:
        raise ValueError(f"--seeds must be comma-separated integers, not {seeds!r}") from None


@contextmanager
def _display_progress(logged_model_name: str | None) -> Iterator[ProgressCallback]:
    """Yield a callback that updates a progress bar, or prints log lines if `logged_model_name` is given."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from pipeline_doctor.baseline.log_lines import format_log_lines

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    is_hidden = not console.is_terminal or logged_model_name is not None
    with Progress(*columns, console=console, disable=is_hidden, transient=True, refresh_per_second=2) as display:
        bar_id = display.add_task("Episodes")

        def update_display(progress: RunProgress, result: EpisodeResult | None) -> None:
            unscored_count = len(progress.unscored_errors)
            display.update(
                bar_id,
                description=f"Episodes ({unscored_count} unscored)" if unscored_count else "Episodes",
                total=progress.total_count,
                completed=progress.previously_scored_count + progress.scored_count,
            )
            if result and logged_model_name and (lines := format_log_lines(result, logged_model_name)):
                typer.echo("\n".join(lines))

        yield update_display


def _print_summary(progress: RunProgress, results_path: Path, to_stderr: bool) -> None:
    from pipeline_doctor.baseline.report import summarize_run
    from pipeline_doctor.baseline.report_format import format_summary, print_renderables
    from pipeline_doctor.baseline.results import Results

    with Results(results_path) as results:
        summaries = summarize_run(results, results.get_run(progress.run_id))
    for summary in summaries:
        print_renderables(format_summary(summary), to_stderr)
    episode_count = sum(summary.episodes for summary in summaries)
    if other_count := episode_count - progress.previously_scored_count - progress.scored_count:
        note = f"These figures include {other_count:,} episodes that other commands added to this run."
        typer.echo(f"{note} Use --label or --db to keep sets of tasks apart.", err=to_stderr)
    typer.echo(
        f"Scored {progress.scored_count:,} episodes; {results_path} already held {progress.previously_scored_count:,}.",
        err=to_stderr,
    )
