"""The steps of the walkthrough episode, shared by the `demo` command and the web app."""

from dataclasses import dataclass
from typing import Any

TASK_ID = "dtype_cast_failure"


@dataclass(frozen=True)
class WalkthroughStep:
    title: str
    explanation: str
    action: dict[str, Any]


STEPS = (
    WalkthroughStep(
        "Inspect",
        "cast_revenue breaks its contract. Its output shows which rows lost their revenue.",
        {"action_type": "inspect_data", "stage_id": "cast_revenue"},
    ),
    WalkthroughStep(
        "Diagnose",
        "No revenue above 999.99 survives, and the source is documented as text formatted for display.",
        {
            "action_type": "add_comment",
            "stage_id": "cast_revenue",
            "comment": "Amounts of 1,000 and more carry a comma, which to_numeric turns into NaN.",
        },
    ),
    WalkthroughStep(
        "Fix",
        "The new code runs in the sandbox, and is graded on batches that the agent never sees.",
        {
            "action_type": "submit_fix",
            "stage_id": "cast_revenue",
            "fixed_code": 'result = df.assign(revenue=pd.to_numeric(df["revenue"].str.replace(",", "")))\n',
        },
    ),
)
