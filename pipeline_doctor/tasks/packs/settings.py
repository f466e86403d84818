"""The settings that, with an id and a seed, determine a task. A pack stores those that its tasks depend on."""

from collections.abc import Mapping
from hashlib import sha256

from pipeline_doctor.engines.versions import get_library_versions
from pipeline_doctor.tasks.catalog import TASK_VERSION, GeneratedTaskId
from pipeline_doctor.tasks.repair.provider import PipelineProvider
from pipeline_doctor.tasks.tiers import TierConfig

type PackSettings = frozenset[tuple[str, str]]
"""Pairs of a name and a value."""

TIER_PREFIX = "tier "
PIPELINE_PREFIX = "pipeline "


def compute_pack_settings(
    *, salt: str, row_count: int, tiers: Mapping[str, TierConfig], custom_providers: Mapping[str, PipelineProvider]
) -> PackSettings:
    settings = {
        "task version": str(TASK_VERSION),
        "salt": _compute_digest(salt) if salt else "empty",
        "rows": str(row_count),
        **{f"{name} version": version for name, version in get_library_versions().items()},
        **{TIER_PREFIX + name: _compute_digest(tier.model_dump_json()) for name, tier in tiers.items()},
    }
    for name, provider in custom_providers.items():
        from pipeline_doctor.tasks.custom.fingerprint import compute_fingerprint  # The package is slow to import.

        settings[PIPELINE_PREFIX + name] = _compute_digest(compute_fingerprint(provider.pipeline))
    return frozenset(settings.items())


def select_task_settings(settings: PackSettings, task_id: GeneratedTaskId) -> PackSettings:
    """Return `settings` without the tiers and pipelines that `task_id` does not use."""
    used_names = (TIER_PREFIX + task_id.difficulty, PIPELINE_PREFIX + task_id.collection)
    return frozenset(
        (name, value)
        for name, value in settings
        if name in used_names or not name.startswith((TIER_PREFIX, PIPELINE_PREFIX))
    )


def describe_differences(required: PackSettings, actual: PackSettings) -> str:
    """Describe each of `required` that is not in `actual`. Return an empty string if there is none."""
    actual_values = dict(actual)
    return "; ".join(
        f"{name} is {actual_values.get(name, 'undefined')}, not {value}" for name, value in sorted(required - actual)
    )


def _compute_digest(text: str) -> str:
    return f"sha256:{sha256(text.encode(errors='surrogatepass')).hexdigest()[:16]}"
