"""Builds classic tasks: a small pipeline with the faults that its `task.yaml` specifies."""

from collections.abc import Sequence
from random import Random

import yaml
from pydantic import BaseModel

from pipeline_doctor.errors import NoSuchTask
from pipeline_doctor.faults.registry import get_fault_kinds
from pipeline_doctor.faults.sites import Fault, FaultSites
from pipeline_doctor.pipelines.loader import load_pipeline
from pipeline_doctor.tasks.catalog import NamedTask, find_task_files
from pipeline_doctor.tasks.errors import CandidateRejectedError
from pipeline_doctor.tasks.repair.announcements import sample_announced_drifts
from pipeline_doctor.tasks.repair.assembly import assemble_task
from pipeline_doctor.tasks.repair.provider import BuiltinProvider
from pipeline_doctor.tasks.repair.rivals import find_unfair_rival
from pipeline_doctor.tasks.repair.task_builder import TaskMetadata
from pipeline_doctor.tasks.repair.validator import FaultValidator
from pipeline_doctor.tasks.seeding import create_random
from pipeline_doctor.tasks.task import Task
from pipeline_doctor.tasks.tiers import TIERS

MAX_ATTEMPTS = 30


class FaultSpec(BaseModel, frozen=True, extra="forbid"):
    """An entry of `faults` in a `task.yaml`."""

    kind: str
    stage: str
    containing: str = ""
    """A substring of the faulty code or drift notice, which selects one of several sites."""


def build_classic_task(named_task: NamedTask, seed: int, row_count: int) -> Task:
    path = find_task_files()[named_task.task_id]
    specs = [FaultSpec(**entry) for entry in yaml.load(path.read_bytes(), yaml.CSafeLoader)["faults"]]
    metadata = TaskMetadata(
        id=named_task.task_id,
        seed=seed,
        difficulty=named_task.difficulty,
        feedback=named_task.feedback,
        max_steps=named_task.max_steps,
    )
    return build_task_with_faults(metadata, BuiltinProvider(load_pipeline(path.parent), row_count), specs)


def build_task_with_faults(metadata: TaskMetadata, provider: BuiltinProvider, specs: Sequence[FaultSpec]) -> Task:
    """Sample from `provider` until every fault in `specs` is valid. Raises `NoSuchTask` after `MAX_ATTEMPTS`."""
    random = create_random(metadata.id, metadata.seed)
    for _ in range(MAX_ATTEMPTS):
        sample = provider.sample_pipeline(random)
        try:
            with FaultValidator(sample, random) as validator:
                validator.check_healthy_pipeline()
                sites = FaultSites(sample.pipeline, sample.visible_frames)
                faults = [_find_fault(validator, sites, spec, random) for spec in specs]
                tier = TIERS[metadata.difficulty]
                real_drifts = [fault for fault in faults if fault.drift]
                drifts = sample_announced_drifts(
                    sites,
                    [kind for kind in get_fault_kinds().values() if not kind.held_out],
                    random,
                    count=max(tier.notice_count, 2 * len(real_drifts)),
                    is_candidate=lambda _: True,
                    required=real_drifts,
                )
                return assemble_task(metadata, tier, validator, faults, random, announced_drifts=drifts)
        except CandidateRejectedError as error:
            reason = str(error)
    raise NoSuchTask(f"task {metadata.id!r} cannot be built with seed {metadata.seed}: {reason}")


def _find_fault(validator: FaultValidator, sites: FaultSites, spec: FaultSpec, random: Random) -> Fault:
    for fault in sites.find_faults(get_fault_kinds()[spec.kind], random):
        text = fault.drift.notice if fault.drift else fault.faulty_code
        if (
            fault.stage_id == spec.stage
            and spec.containing in text
            and validator.is_valid_fault(fault)
            and not find_unfair_rival(validator, fault)
        ):
            return fault
    raise CandidateRejectedError(f"fault kind {spec.kind!r} has no valid site in stage {spec.stage!r}")
