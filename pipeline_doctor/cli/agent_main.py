"""The `pipeline-doctor` command that a terminal agent gets. It has no command that builds, solves or grades a task."""

import typer

from pipeline_doctor.cli.inspection import print_query_result, print_reference_comparison
from pipeline_doctor.cli.pipelines import print_published_tables

agent_app = typer.Typer(
    help="Run and inspect a workspace.", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
agent_app.command("run")(print_published_tables)
agent_app.command("query")(print_query_result)
agent_app.command("compare")(print_reference_comparison)


def main() -> None:
    agent_app(prog_name="pipeline-doctor")


if __name__ == "__main__":
    main()
