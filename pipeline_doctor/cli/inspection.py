"""The `query` and `compare` commands."""

from pathlib import Path
from typing import Annotated

import typer

from pipeline_doctor.cli import app, report_user_errors


@app.command("query")
@report_user_errors()
def print_query_result(
    directory: Annotated[Path, typer.Argument(help="A workspace or another pipeline directory.")],
    code: Annotated[str, typer.Argument(help="One SQL query, or Python that prints or assigns `result`.")],
    engine: Annotated[str, typer.Option(help="sql, pandas or duckdb.")] = "sql",
) -> None:
    """Run read-only code over the sources and stage outputs of a pipeline directory. Exits with 1 if it fails."""
    from pipeline_doctor.env.workspace.inspection import query_directory
    from pipeline_doctor.pipelines.model import escape_unprintable

    reply = query_directory(directory, engine, code)
    for text in filter(None, (reply.printed.rstrip(), reply.text)):
        typer.echo(escape_unprintable(text))
    if reply.error:
        raise ValueError(escape_unprintable(reply.error))


@app.command("compare")
@report_user_errors()
def print_reference_comparison(
    directory: Annotated[Path, typer.Argument(help="A workspace.")],
    table_name: Annotated[
        str | None, typer.Option("--table", metavar="NAME", help="Show more rows of this published table.")
    ] = None,
) -> None:
    """Run a workspace's code on the sources of its reference run, and print how the published tables differ."""
    from pipeline_doctor.env.workspace.inspection import compare_workspace
    from pipeline_doctor.pipelines.model import escape_unprintable

    typer.echo(escape_unprintable(compare_workspace(directory, table_name)))
