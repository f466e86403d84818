"""The `serve` command."""

from pathlib import Path
from typing import Annotated

import typer

from pipeline_doctor.addresses import DEFAULT_UI_PORT
from pipeline_doctor.cli import PackOption, PipelinesOption, TiersOption, app, report_user_errors


@app.command()
@report_user_errors()
def serve(
    host: Annotated[str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="The API's port.", show_default="7860")] = None,
    db: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The session log.", show_default="in your state directory")
    ] = None,
    pipeline: PipelinesOption = None,
    tier_file: TiersOption = None,
    pack_path: PackOption = None,
    workers: Annotated[int, typer.Option(min=1, help="Server processes; one for each core is a good number.")] = 1,
    public: Annotated[bool, typer.Option("--public", help="Answer anyone, on any address, with no token.")] = False,
    max_sessions: Annotated[
        int | None, typer.Option(min=1, help="Unfinished episodes at once.", show_default="2048")
    ] = None,
    open_test_split: Annotated[
        bool, typer.Option("--open-test-split", help="Give live feedback and fault kinds on the test split too.")
    ] = False,
    review: Annotated[
        bool | None,
        typer.Option(help="Show every caller the expected rows after an episode.", show_default="only a local web app"),
    ] = None,
    baseline_model: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Let /baseline play each named task once with your key.")
    ] = None,
    ui: Annotated[bool, typer.Option("--ui", help="Also start the web app.")] = False,
    ui_port: Annotated[int, typer.Option(min=1, max=65535, help="The web app's port.")] = DEFAULT_UI_PORT,
    results: Annotated[Path | None, typer.Option(metavar="FILE", help="A results file for the web app.")] = None,
) -> None:
    """Serve the API over HTTP, WebSocket and MCP. Set PIPELINE_DOCTOR_TOKEN to require a bearer token."""
    from pipeline_doctor.demo.launch import run_ui_process
    from pipeline_doctor.server.launch import load_settings, run_server

    options = {
        "host": host,
        "port": port,
        "db": db,
        "pipelines": pipeline or None,
        "tiers": tier_file,
        "pack": pack_path,
        "public": public or None,
        "max_sessions": max_sessions,
        "open_test_split": open_test_split or None,
        "review": review,
        "baseline_model": baseline_model,
        "ui": ui or None,
    }
    settings = load_settings(options)
    if not settings.ui and (results or ui_port != DEFAULT_UI_PORT):
        raise ValueError("--results and --ui-port are for the web app: give --ui too")
    if settings.ui and ui_port == settings.port:
        raise ValueError(f"the API and the web app cannot share port {ui_port}: change --port or --ui-port")
    run_server(settings, workers, lambda url, address: run_ui_process(url, address, ui_port, results))
