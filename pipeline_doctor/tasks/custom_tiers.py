"""Validates users' tiers, from Python or a YAML file, and merges them with the built-in ones."""

import re
import reprlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from pipeline_doctor.pipelines.safe_yaml import read_yaml
from pipeline_doctor.tasks.tiers import TIERS, TierConfig

type CustomTiers = Mapping[str, TierConfig | Mapping[str, Any]] | str | Path | None
"""Tiers by name, or the path of a YAML file that maps names to `TierConfig` fields."""

TIER_NAME_PATTERN = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")
"""No hyphen is allowed, so that `<split>-<tier>-<index>` parses in one way even if a pipeline's name has hyphens."""
TIER_FILE_VERSION = 1


def resolve_tiers(tiers: CustomTiers) -> dict[str, TierConfig]:
    """Return the built-in tiers, updated with `tiers`. Raise `ValueError` for an invalid name, field or file."""
    if tiers is None:
        return dict(TIERS)
    if isinstance(tiers, str | Path):
        return TIERS | _validate_tiers(_read_tier_file(Path(tiers)), str(tiers))
    return TIERS | _validate_tiers(tiers, "tiers")


def dump_custom_tiers(tiers: Mapping[str, TierConfig]) -> dict[str, dict[str, Any]]:
    """Return the JSON form of each of `tiers` that differs from the built-in tier of the same name."""
    return {name: tier.model_dump(mode="json") for name, tier in tiers.items() if tier != TIERS.get(name)}


def _read_tier_file(path: Path) -> object:
    try:
        content = read_yaml(path)
    except (yaml.YAMLError, ValueError) as error:
        raise ValueError(f"{path}: invalid YAML: {' '.join(str(error).split())}") from None
    if isinstance(content, dict) and (version := content.pop("version", TIER_FILE_VERSION)) != TIER_FILE_VERSION:
        raise ValueError(f"{path}: version must be {TIER_FILE_VERSION}, got {reprlib.repr(version)}")
    return content


def _validate_tiers(tiers: object, location: str) -> dict[str, TierConfig]:
    if not isinstance(tiers, Mapping):
        raise ValueError(f"{location}: expected a mapping from tier name to fields, got {reprlib.repr(tiers)}")
    validated_tiers = {}
    for name, fields in tiers.items():
        if not (isinstance(name, str) and TIER_NAME_PATTERN.fullmatch(name)):
            raise ValueError(
                f"{location}: tier name {reprlib.repr(name)} must start with a letter and have at most 40 letters, "
                "digits and underscores"
            )
        try:
            validated_tiers[name] = TierConfig.model_validate(fields)
        except ValidationError as error:
            messages = (f"{'.'.join([name, *map(str, item['loc'][:1])])}: {item['msg']}" for item in error.errors()[:5])
            raise ValueError(f"{location}: {'; '.join(messages)}") from None
    return validated_tiers
