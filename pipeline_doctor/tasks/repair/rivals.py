"""The rival check for pipelines that have no plan. A rival is a nearby reading of one decision in a repair.

A rival that agrees with the evidence must pass grading, and one that contradicts the evidence must fail it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto

from pipeline_doctor.faults.mutations import Mutation, list_mutations
from pipeline_doctor.faults.sites import Fault
from pipeline_doctor.tasks.repair.validator import FaultValidator

DISTANCE_GROWTH = 8
MAX_DISTANCE = DISTANCE_GROWTH**6
"""The largest shift of a literal that is tried, in units of its last digit."""


class Verdict(Enum):
    CONSISTENT = auto()
    """Agrees with the reference run, and passes grading."""
    REFUTED = auto()
    """Contradicts the reference run, and fails grading."""
    UNFAIR_FAILURE = auto()
    UNFAIR_PASS = auto()


def find_unfair_rival(validator: FaultValidator, fault: Fault) -> str:
    """Describe a rival of the repair of `fault` that would be graded unfairly, or return an empty string."""
    if fault.drift:
        reasons = _check_drift_rivals(validator, fault)
    elif validator.evidence.kind == "rules":
        reasons = _check_stated_rivals(validator, fault)
    else:
        reasons = _check_inferred_rivals(validator, fault)
    return next(reasons, "")


def _check_drift_rivals(validator: FaultValidator, fault: Fault) -> Iterator[str]:
    """The notice and the rows fix the scope, so every other scope must fail."""
    for description, rival in fault.list_drift_rivals():
        if _passes_grading(validator, [rival], fault.stage_id, rival.repaired_code):
            yield f"a repair {description} passes grading"


def _check_stated_rivals(validator: FaultValidator, fault: Fault) -> Iterator[str]:
    """A rule states each literal and comparison that the fault removes, so each of their mutations must fail.

    Equivalence is undecidable, so an equivalent mutation also refuses the fault.
    """
    for mutation in _list_rivals(validator, fault):
        if _passes_grading(validator, (), fault.stage_id, mutation.code):
            yield f"{mutation} passes grading, because no row is on the boundary"


def _check_inferred_rivals(validator: FaultValidator, fault: Fault) -> Iterator[str]:
    """The reference run must determine each literal and comparison that the faulty code no longer shows."""
    engine = validator.pipeline.get_stage(fault.stage_id).engine
    lost_tokens = _count_tokens(fault.repaired_code, engine) - _count_tokens(fault.faulty_code, engine)
    for mutation in _list_rivals(validator, fault):
        if mutation.old_text not in lost_tokens:
            continue
        verdict = _judge_rival(validator, fault, mutation)
        rival = mutation
        if verdict is Verdict.CONSISTENT and mutation.direction:
            rival, verdict = _search_open_interval(validator, fault, mutation)
        if verdict is Verdict.UNFAIR_FAILURE:
            yield f"{rival} agrees with the reference run but fails grading"
        elif verdict is Verdict.UNFAIR_PASS:
            yield f"{rival} contradicts the reference run but passes grading"


def _search_open_interval(validator: FaultValidator, fault: Fault, mutation: Mutation) -> tuple[Mutation, Verdict]:
    """Shift a literal that the reference run does not pin, and bisect for a value that is graded unfairly."""
    consistent_distance = 1
    refuted_distance = None
    while consistent_distance < MAX_DISTANCE and refuted_distance != consistent_distance + 1:
        if refuted_distance is None:
            distance = consistent_distance * DISTANCE_GROWTH
        else:
            distance = (consistent_distance + refuted_distance) // 2
        if (rival := mutation.shift_further(fault.repaired_code, distance)) is None:
            break
        match _judge_rival(validator, fault, rival):
            case Verdict.CONSISTENT:
                consistent_distance = distance
            case Verdict.REFUTED:
                refuted_distance = distance
            case verdict:
                return rival, verdict
    return mutation, Verdict.CONSISTENT


def _judge_rival(validator: FaultValidator, fault: Fault, rival: Mutation) -> Verdict:
    passes = _passes_grading(validator, (), fault.stage_id, rival.code)
    if validator.evidence.contradicts_code(validator.pipeline, {fault.stage_id: rival.code}, validator.get_table):
        return Verdict.UNFAIR_PASS if passes else Verdict.REFUTED
    return Verdict.CONSISTENT if passes else Verdict.UNFAIR_FAILURE


def _count_tokens(code: str, engine: str) -> Counter[str]:
    return Counter(mutation.old_text for mutation in list_mutations(code, engine))


def _list_rivals(validator: FaultValidator, fault: Fault) -> list[Mutation]:
    """Return the mutations of the literals and comparisons that the edits of `fault` overlap."""
    mutations = list_mutations(fault.repaired_code, validator.pipeline.get_stage(fault.stage_id).engine)
    return [
        mutation
        for mutation in mutations
        if any(edit.start < mutation.edit.end and mutation.edit.start < edit.end for edit in fault.edits)
    ]


def _passes_grading(validator: FaultValidator, faults: Sequence[Fault], stage_id: str, code: str) -> bool:
    return all(
        validator.is_batch_correct(batch_index, validator.plan_nodes(batch_index, faults, {stage_id: code}), stage_id)
        for batch_index in validator.batch_indexes
    )
