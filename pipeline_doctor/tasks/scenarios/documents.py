"""The documents of a scenario: how it is graded, its rubric and its penalties."""

from pipeline_doctor.graders.comparison import ABSOLUTE_TOLERANCE
from pipeline_doctor.graders.penalties import RUBRIC_DOCUMENT_TITLE, PenaltyConfig
from pipeline_doctor.tasks.evidence.documents import GRADING_TITLE
from pipeline_doctor.tasks.scenarios.config import ScenarioConfig

TABLE_INSTRUCTIONS = (
    "Each operation appends a stage, and a table's name always refers to its latest version. add_stage appends your "
    "own code. submit_fix replaces the code of any stage; `result = df` undoes a stage. The expected schema is graded: "
    "the table must have exactly those columns. int64 means any integer type, datetime means no time zone, and text "
    "must match exactly. Row and column order are ignored."
)
DATABASE_INSTRUCTIONS = (
    "Each execute_sql that writes appends a stage, which produces the next version of the database. submit_fix "
    "replaces the SQL of any stage. Column names must match the ticket exactly. Row order, column order and tables "
    "that the ticket does not name are ignored."
)
GRADING_INSTRUCTIONS = (
    "Your stages are replayed on hidden batches. These have different rows with the same defects and spellings, so "
    "ids or statistics hard-coded from this batch will fail. The task is solved when every required table is correct "
    "on all batches. Dropping valid rows or changing valid values greatly reduces partial credit. Numbers must match "
    f"to within {ABSOLUTE_TOLERANCE:g}."
)


def build_scenario_documents(scenario: ScenarioConfig, penalties: PenaltyConfig) -> dict[str, str]:
    total_weight = sum(item.weight for item in scenario.rubric)
    weights = ", ".join(f"{item.name} {item.weight / total_weight:.0%}" for item in scenario.rubric)
    instructions = DATABASE_INSTRUCTIONS if scenario.database else TABLE_INSTRUCTIONS
    return {
        GRADING_TITLE: f"{instructions}\n{GRADING_INSTRUCTIONS}",
        RUBRIC_DOCUMENT_TITLE: f"{weights}.\n{_describe_penalties(penalties)}",
    }


def _describe_penalties(penalties: PenaltyConfig) -> str:
    amounts = {
        "for each action that fails": penalties.per_error,
        "for running out of steps": penalties.out_of_steps,
        f"for each step after the first {penalties.free_step_count}": penalties.per_extra_step,
        f"for each unit of cost over {penalties.cost_budget or 0:g}": penalties.per_unit_over_budget,
    }
    clauses = "; ".join(f"{amount:.2g} {condition}" for condition, amount in amounts.items() if amount)
    return f"Penalties, subtracted from the rewards: {clauses or 'none'}."
