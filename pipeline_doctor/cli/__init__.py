"""The Typer application, and the options and error handling that its commands share.

A command imports slow packages such as pandas inside its function, so that `--help` starts quickly.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from pipeline_doctor.errors import PipelineDoctorError

app = typer.Typer(
    help="Train and evaluate LLM agents on data pipeline repair.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

TaskIdArgument = Annotated[str, typer.Argument(metavar="ID", help="A task id; `tasks` lists them.")]
SeedOption = Annotated[int, typer.Option(help="The task's seed.")]
PipelinesOption = Annotated[
    list[Path] | None, typer.Option("--pipeline", metavar="FOLDER", help="A custom pipeline directory; repeatable.")
]
PackOption = Annotated[
    Path | None, typer.Option("--pack", metavar="PACK", help="Load tasks from this pack, which `build` wrote.")
]
TiersOption = Annotated[
    Path | None,
    typer.Option("--tiers", metavar="FILE", help="A YAML file of tiers that add to or replace the built-in ones."),
]


@contextmanager
def report_user_errors() -> Iterator[None]:
    """Print an error that the user can correct as one line on stderr, and exit with status 1. Also a decorator."""
    try:
        yield
    except BrokenPipeError:
        raise
    except (ValueError, OSError, PipelineDoctorError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None
