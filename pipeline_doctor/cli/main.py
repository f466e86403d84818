"""The entry point of the `pipeline-doctor` command."""

from importlib import import_module

from pipeline_doctor.cli import app

COMMAND_MODULES = (
    "build",
    "demo",
    "evaluate",
    "grade",
    "inspection",
    "imports",
    "mcp",
    "pipelines",
    "repair",
    "report",
    "serve",
    "tasks",
    "validate",
)
"""Importing each of these modules registers its commands on `app`."""

for _module_name in COMMAND_MODULES:
    import_module(f"pipeline_doctor.cli.{_module_name}")


def main() -> None:
    app(prog_name="pipeline-doctor")


if __name__ == "__main__":
    main()
