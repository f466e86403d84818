"""Samples the drifts that a task announces. Some are then applied, and the notices of the others are decoys.

Sampling comes before that choice, so real notices and decoys have the same distribution of wording, dates and scopes.
"""

from collections.abc import Callable, Sequence
from itertools import product
from random import Random

from pipeline_doctor.faults.drift.notices import GENERIC_CAVEATS
from pipeline_doctor.faults.registry import DRIFT, FaultFamily, FaultKind
from pipeline_doctor.faults.sites import Fault, FaultSites

CONFUSABLE_FAMILIES: tuple[set[FaultFamily], ...] = (
    {"deduplication", "incremental"},
    {"incremental", "nulls"},
    {"nulls", "schema_drift"},
    {"text", "schema_drift"},
    {"parsing", "units"},
)
"""Pairs of families whose notices can explain the same symptom, such as a null or a duplicate row."""
PLAUSIBLE_WEIGHT = 4
BLIND_REPAIR_SKIP_PROBABILITY = 0.5


def sample_announced_drifts(
    sites: FaultSites,
    kinds: Sequence[FaultKind],
    random: Random,
    *,
    count: int,
    is_candidate: Callable[[Fault], bool],
    prefer_subtle: bool = False,
    required: Sequence[Fault] = (),
) -> list[Fault]:
    """Return `required`, and drifts that satisfy `is_candidate`, up to `count` in total.

    No notice is an alternative explanation of another's drift. `prefer_subtle` favours plausible drifts, and those that
    cannot be repaired blind.
    """
    announced = list(required)
    pairs = list(product(sites.feeds, [kind for kind in kinds if kind.target == DRIFT])) if count else []
    pairs.sort(key=lambda pair: random.expovariate(PLAUSIBLE_WEIGHT if prefer_subtle and pair[1].plausible else 1))
    for feed, kind in pairs:
        if len(announced) >= count:
            break
        siblings = [fault for fault in announced if fault.source == feed.name]
        if any(_are_confusable(sibling.kind.family, kind.family) for sibling in siblings):
            continue
        if not (faults := list(sites.find_feed_faults(kind, feed, random))):
            continue
        fault = random.choice(faults)
        is_ambiguous = _is_generic(fault) and any(map(_is_generic, siblings))
        is_blind = fault.drift is not None and fault.drift.blind_repair
        is_skipped = prefer_subtle and is_blind and random.random() < BLIND_REPAIR_SKIP_PROBABILITY
        if not is_ambiguous and not is_skipped and is_candidate(fault):
            announced.append(fault)
    return announced


def _are_confusable(first: str, second: str) -> bool:
    return first == second or {first, second} in CONFUSABLE_FAMILIES


def _is_generic(fault: Fault) -> bool:
    """Return whether the notice fits any drift. Two such notices for one source make the cut-over date ambiguous."""
    return any(caveat in fault.evidence for caveat in GENERIC_CAVEATS)
