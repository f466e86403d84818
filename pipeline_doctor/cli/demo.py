"""The `demo` command."""

from typing import Any

from pipeline_doctor.cli import app, report_user_errors

STATUS_COLORS = {"PASSING": "green", "FAILING": "red", "SKIPPED": "yellow"}


@app.command("demo")
@report_user_errors()
def run_demo() -> None:
    """Run the walkthrough episode in the terminal. It needs no API key."""
    from rich.console import Console
    from rich.syntax import Syntax
    from rich.text import Text

    from pipeline_doctor import Environment
    from pipeline_doctor.baseline import walkthrough

    console = Console(markup=False, highlight=False)

    def print_statuses(statuses: dict[str, Any]) -> None:
        labels = (Text(f"{stage_id} {status}", STATUS_COLORS[status]) for stage_id, status in statuses.items())
        console.print(Text("  ").join(labels))

    with Environment() as env:
        observation = env.reset(walkthrough.TASK_ID)
        console.rule(f"1. Reset {walkthrough.TASK_ID}", align="left")
        console.print(observation.ticket)
        print_statuses(observation.stage_statuses)
        console.print(Syntax(observation.pipeline_stages[0].code.strip(), "python", word_wrap=True))
        for section_number, step in enumerate(walkthrough.STEPS, 2):
            console.rule(f"{section_number}. {step.title}", align="left")
            console.print(step.explanation)
            if "fixed_code" in step.action:
                console.print(Syntax(step.action["fixed_code"].strip(), "python", word_wrap=True))
            observation, reward, done, _ = env.step(step.action)
            console.print(observation.last_action_result, style="dim")
            console.print(f"reward={reward} done={done}")
        console.rule(f"{len(walkthrough.STEPS) + 2}. Grade", align="left")
        print_statuses(observation.stage_statuses)
        console.print_json(env.grade().model_dump_json())
