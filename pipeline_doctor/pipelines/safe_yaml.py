"""Parses untrusted YAML, with limits on size, depth and alias expansion, and rejects duplicate keys."""

import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

MAX_BYTES = 1 << 20
MAX_DEPTH = 20
MAX_VALUES = 100_000
CHARACTERS_PER_VALUE = 50


class _StrictLoader(yaml.CSafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen_keys = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen_keys:
                raise ValueError(f"line {key.start_mark.line + 1}: the key {key.value!r} is given twice")
            seen_keys.add(key.value)
        return super().construct_mapping(node, deep)

    def construct_yaml_int(self, node: yaml.ScalarNode) -> Any:
        """Keep `01234` and `12:30` as strings. YAML 1.1 parses them as octal and sexagesimal integers."""
        return node.value if re.match(r"0\d|.*:", node.value) else super().construct_yaml_int(node)


_StrictLoader.add_constructor("tag:yaml.org,2002:int", _StrictLoader.construct_yaml_int)


def read_yaml(path: Path) -> Any:
    """Parse the file at `path`. Raise `ValueError` or `yaml.YAMLError` if it is invalid or exceeds a limit."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is over the limit of {MAX_BYTES:,} bytes")
    content = path.read_bytes()
    _check_document_size(content)
    try:
        return yaml.load(content, _StrictLoader)
    except AttributeError, LookupError, TypeError:
        # PyYAML does not check that a value matches its explicit tag, so its constructors raise arbitrary errors.
        raise ValueError("a value does not fit its `!!` tag; remove the tag") from None


def _check_document_size(content: bytes) -> None:
    """Check depth and expanded size on the parser's events, before any recursive construction starts."""
    value_count = 0
    size_by_anchor: dict[str | None, int] = {}
    open_collections: list[tuple[str | None, int]] = []
    for event in yaml.parse(content, _StrictLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, value_count))
            value_count += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start_count = open_collections.pop()
            size_by_anchor[anchor] = value_count - start_count
        elif isinstance(event, yaml.ScalarEvent):
            size_by_anchor[event.anchor] = 1 + len(event.value) // CHARACTERS_PER_VALUE
            value_count += size_by_anchor[event.anchor]
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in size_by_anchor:
                raise ValueError(f"the alias *{event.anchor} refers to nothing that ends before it")
            value_count += size_by_anchor[event.anchor]
        if len(open_collections) > MAX_DEPTH:
            raise ValueError(f"it nests deeper than the limit of {MAX_DEPTH} levels")
        if value_count > MAX_VALUES:
            raise ValueError(f"with aliases expanded, it is over the limit of {MAX_VALUES:,} values")
