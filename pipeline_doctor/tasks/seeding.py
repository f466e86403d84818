"""Derives the random streams of a task from its identity."""

from hashlib import blake2b
from random import Random

from pipeline_doctor.tasks.catalog import TASK_VERSION


def create_random(*seed_parts: str | int) -> Random:
    """Return a generator seeded by a hash of `TASK_VERSION` and `seed_parts`, so adjacent seeds are uncorrelated."""
    return Random(blake2b(ascii((TASK_VERSION, *seed_parts)).encode(), digest_size=32).digest())
