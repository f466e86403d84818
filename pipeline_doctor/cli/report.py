"""The `report` command."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from pipeline_doctor.cli import app, report_user_errors

if TYPE_CHECKING:
    from pipeline_doctor.baseline.report import RunSummary


@app.command("report")
@report_user_errors()
def report_results(
    results_path: Annotated[Path, typer.Argument(metavar="FILE", help="A results file written by `eval`.")],
    selected_runs: Annotated[
        list[str] | None, Option("--run", help="Only the run with this id or name; repeatable.")
    ] = None,
    compared_runs: Annotated[
        tuple[str, str] | None, Option("--compare", metavar="RUN RUN", help="Compare two runs task by task.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    export_path: Annotated[
        Path | None, Option("--export", metavar="FILE", help="Write transcripts as chat-format JSON Lines.")
    ] = None,
    min_score: Annotated[
        float | None, Option(min=0, max=1, help="Export only episodes with at least this score.")
    ] = None,
    plot_path: Annotated[
        Path | None, Option("--plot", metavar="FILE.svg", help="Plot solve rate against step and token budgets.")
    ] = None,
    input_price: Annotated[float | None, Option(help="The price of a million prompt tokens.")] = None,
    output_price: Annotated[float | None, Option(help="The price of a million completion tokens.")] = None,
) -> None:
    """Summarise a results file, compare two of its runs, or export its transcripts."""
    from pipeline_doctor.baseline.budgets import TokenPrices
    from pipeline_doctor.baseline.export import export_chats
    from pipeline_doctor.baseline.report import compare_runs, summarize_run
    from pipeline_doctor.baseline.report_format import format_comparison, format_summary, print_renderables
    from pipeline_doctor.baseline.results import Results

    if min_score is not None and export_path is None:
        raise ValueError(f"--min-score {min_score} requires --export")
    if compared_runs and (selected_runs or export_path):
        raise ValueError("--compare cannot be combined with --run or --export")
    prices = None
    if input_price is not None and output_price is not None:
        prices = TokenPrices(input_price=input_price, output_price=output_price)
    elif input_price is not None or output_price is not None:
        raise ValueError("give --input-price and --output-price together")
    if (plot_path or prices) and (compared_runs or export_path):
        raise ValueError("--plot and prices cannot be combined with --compare or --export")
    if plot_path and plot_path.suffix.lower() != ".svg":
        raise ValueError(f"--plot {plot_path} must end in .svg")
    with Results(results_path) as results:
        if not (runs := results.list_runs()):
            raise ValueError(f"{results_path} contains no episodes yet")
        if selected_runs:
            runs = list({run.id: run for run in map(results.get_run, selected_runs)}.values())
        if export_path is not None:
            count = export_chats(results, runs, export_path, min_score or 0.0)
            typer.echo(json.dumps({"exported": count}) if as_json else f"Wrote {count:,} episodes to {export_path}")
        elif compared_runs:
            comparison = compare_runs(results, *map(results.get_run, compared_runs))
            if as_json:
                typer.echo(json.dumps(asdict(comparison), indent=2))
            else:
                print_renderables(format_comparison(comparison))
        else:
            summaries = [summary for run in runs for summary in summarize_run(results, run, prices)]
            if plot_path:
                _write_plot(summaries, plot_path)
            if as_json:
                typer.echo(json.dumps({"runs": list(map(asdict, summaries))}, indent=2))
            else:
                for summary in summaries:
                    print_renderables(format_summary(summary))


def _write_plot(summaries: list[RunSummary], path: Path) -> None:
    from pipeline_doctor.atomic_files import create_file_atomically
    from pipeline_doctor.baseline.budget_chart import build_report_chart

    with create_file_atomically(path) as file:
        build_report_chart(summaries).save(file, format="svg")
