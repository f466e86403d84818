"""The `repair` command."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from pipeline_doctor.cli import app, report_user_errors
from pipeline_doctor.cli.evaluate import INTERRUPTED_EXIT_STATUS
from pipeline_doctor.tasks.catalog import BROKEN_TASK_MAX_STEPS

UNVERIFIED_EXIT_STATUS = 3


@app.command("repair")
@report_user_errors()
def repair_pipeline(
    directory: Annotated[Path, typer.Argument(help="A pipeline directory that is broken now.")],
    output_path: Annotated[Path, Option("--output", metavar="FILE", help="The patch. FILE.json gets the report.")],
    model_name: Annotated[str | None, Option("--model", help="A model's name, overriding OPENAI_MODEL.")] = None,
    base_url: Annotated[str | None, Option(help="Its endpoint, overriding OPENAI_BASE_URL.")] = None,
    should_apply: Annotated[bool, Option("--apply", help="Change your files, if the patch is verified.")] = False,
    ticket: Annotated[str | None, Option(metavar="TEXT", help="What is wrong, in your words.")] = None,
    ticket_path: Annotated[Path | None, Option("--ticket-file", metavar="FILE", help="Read the ticket here.")] = None,
    allowed_columns: Annotated[
        list[str] | None,
        Option("--allow-column", metavar="SOURCE.COLUMN", help="Show the values of an unread column; repeatable."),
    ] = None,
    max_steps: Annotated[int, Option(min=1, max=1_000, help="The agent's step budget.")] = BROKEN_TASK_MAX_STEPS,
    mode: Annotated[Literal["tools", "json"], Option(help="Native tool calls, or JSON in plain replies.")] = "tools",
    temperature: Annotated[float | None, Option(min=0, max=2, help="Overrides the endpoint's default.")] = None,
    max_tokens: Annotated[int | None, Option(min=1, help="The token limit of one reply.")] = None,
    api: Annotated[Literal["chat", "responses"] | None, Option(help="The provider's API, as for `eval`.")] = None,
    reasoning_effort: Annotated[
        str | None, Option(help="Such as low or high; the provider defines the values.")
    ] = None,
    context_tokens: Annotated[int | None, Option(min=1, help="The token limit of a request and its reply.")] = None,
    retries: Annotated[int, Option(min=0, max=100, help="Retries of a failed request to the model.")] = 5,
    timeout: Annotated[int, Option(min=1, max=86_400, help="Seconds to wait for one reply.")] = 600,
    uses_mcp: Annotated[bool, Option("--mcp", help="Let an MCP client on standard input be the agent.")] = False,
    session_id: Annotated[
        str | None, Option("--session", metavar="ID", help="Take the edits from this session of the server at --url.")
    ] = None,
    url: Annotated[str | None, Option(help="A server, with the token in PIPELINE_DOCTOR_TOKEN.")] = None,
    should_reuse: Annotated[bool, Option("--reuse", help="Verify the edits saved with --output again.")] = False,
    project_directory: Annotated[
        Path | None, Option("--project", metavar="DIRECTORY", help="The dbt project, if it has moved since the import.")
    ] = None,
) -> None:
    """Repair a pipeline that is broken now, and write a patch. Exits with 3 if the patch is not verified."""
    if sum((bool(model_name or base_url), uses_mcp, session_id is not None, should_reuse)) > 1:
        raise ValueError("give only one of --model, --mcp, --session and --reuse")
    if (session_id is None) != (url is None):
        raise ValueError("give --session and --url together; a model's endpoint is --base-url")
    if ticket is not None and ticket_path:
        raise ValueError("give either --ticket or --ticket-file")
    from pipeline_doctor.sandbox import spawner

    spawner.start_fork_server()  # It starts in parallel with the slow imports below.
    from pipeline_doctor.baseline.settings import Model
    from pipeline_doctor.cli.repair_files import RepairFiles
    from pipeline_doctor.cli.repair_workflow import RepairWorkflow
    from pipeline_doctor.tasks.broken.snapshot import PipelineSnapshot

    model = None
    if not (uses_mcp or session_id is not None or should_reuse):
        model = Model.from_environment(
            model_name,
            base_url,
            mode=mode,
            temperature=temperature,
            max_tokens=max_tokens,
            api=api,
            reasoning_effort=reasoning_effort,
            context_tokens=context_tokens,
            retries=retries,
            timeout=timeout,
        )
    if ticket_path:
        ticket = ticket_path.read_text(encoding="utf-8-sig")
    files = RepairFiles(output_path)
    workflow = RepairWorkflow(PipelineSnapshot(directory, allowed_columns or ()), files, project_directory)
    try:
        with _interrupt_on_termination():
            if should_reuse:
                workflow.propose_from_record()
            elif model:
                workflow.propose_with_model(workflow.build_task(ticket, max_steps), model)
            elif url is not None and session_id is not None:
                workflow.propose_from_session(workflow.build_task(ticket, max_steps), url, session_id)
            if uses_mcp:
                is_verified = workflow.repair_over_mcp(
                    workflow.build_task(ticket, max_steps), should_apply=should_apply
                )
            else:
                is_verified = workflow.verify_proposal(should_apply=should_apply)
    except KeyboardInterrupt:
        typer.echo("Interrupted.", err=True)
        raise typer.Exit(INTERRUPTED_EXIT_STATUS) from None
    finally:
        if workflow.record.status == "unfinished" and workflow.record.proposal.code:
            typer.echo(
                f"The unverified edits are in {output_path}. "
                "Run the same command to continue, or verify them with --reuse.",
                err=True,
            )
    if not is_verified:
        raise typer.Exit(UNVERIFIED_EXIT_STATUS)


@contextmanager
def _interrupt_on_termination() -> Iterator[None]:
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
