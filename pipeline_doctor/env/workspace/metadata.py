"""The schema of `workspace.json`."""

from typing import Literal

from pydantic import BaseModel

METADATA_FILENAME = "workspace.json"


class ReferenceRunMetadata(BaseModel):
    """Identifies the tables in `data/` that hold a reference run."""

    kind: Literal["reference", "totals"]
    sources: dict[str, str]
    """By pipeline source, the evidence table that replaces it."""
    outputs: dict[str, str]
    """By published table, the evidence table that holds its expected rows or totals."""


class WorkspaceMetadata(BaseModel):
    """Omits the task's id, seed and salt."""

    version: Literal[1] = 1
    task_digest: str
    """A hash of the ticket and the initial stage code."""
    reference_run: ReferenceRunMetadata | None = None
