"""The faults of a pipeline's `incident`: the code that its stages had before a real fix."""

from difflib import SequenceMatcher
from itertools import accumulate
from typing import Final

from pipeline_doctor.faults.registry import Edit, FaultKind
from pipeline_doctor.faults.sites import Fault
from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.tasks.errors import CandidateRejectedError
from pipeline_doctor.tasks.repair.rivals import find_unfair_rival
from pipeline_doctor.tasks.repair.validator import FaultValidator

INCIDENT: Final = "incident"


def validate_recorded_faults(validator: FaultValidator) -> list[Fault]:
    """Return a fault for each stage whose old code changes a published table, in pipeline order.

    Raise `CandidateRejectedError` if there is none, or if one fails the checks that an injected fault must pass.
    """
    incident = validator.pipeline.incident
    candidates = [
        _build_fault(stage, incident[stage.id]) for stage in validator.pipeline.stages if stage.id in incident
    ]
    faults = [fault for fault in candidates if validator.measure_impact([fault]).incorrect_outputs]
    if not faults:
        raise CandidateRejectedError("the broken and the fixed code publish the same tables")
    for fault in faults:
        if not validator.is_valid_fault(fault):
            raise CandidateRejectedError(
                f"the fault in stage {fault.stage_id} does not show in both the reference run and a hidden batch, or "
                "dropping or zero-filling nulls hides it"
            )
        if reason := find_unfair_rival(validator, fault):
            raise CandidateRejectedError(f"in stage {fault.stage_id}, {reason}")
    return faults


def _build_fault(stage: Stage, broken_code: str) -> Fault:
    kind = FaultKind(
        name=INCIDENT,
        family=INCIDENT,
        target=stage.engine,
        summary="The stage has the code from before a recorded fix.",
        held_out=False,
        plausible=False,
        find=lambda _: (),
    )
    return Fault(
        kind=kind,
        stage_id=stage.id,
        faulty_code=broken_code,
        repaired_code=stage.code,
        evidence="",
        edits=_diff_lines(stage.code, broken_code),
    )


def _diff_lines(old_code: str, new_code: str) -> tuple[Edit, ...]:
    old_lines = old_code.splitlines(keepends=True)
    new_lines = new_code.splitlines(keepends=True)
    offsets = list(accumulate(map(len, old_lines), initial=0))
    return tuple(
        Edit(offsets[old_start], offsets[old_end], "".join(new_lines[new_start:new_end]))
        for operation, old_start, old_end, new_start, new_end in SequenceMatcher(
            None, old_lines, new_lines
        ).get_opcodes()
        if operation != "equal"
    )
