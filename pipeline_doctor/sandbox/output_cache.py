"""Stage outputs shared between runners, so that a group of episodes runs its task's own code only once."""

from collections.abc import Iterable
from typing import NamedTuple

from pipeline_doctor.sandbox.graph import Node, SourceNode, StageNode
from pipeline_doctor.sandbox.process import WorkerReply

BASE_CAPACITY_BYTES = 64 << 20
CAPACITY_PER_SOURCE_BYTE = 4
"""Additional capacity, so that the outputs of a large task fit too."""


class CachedOutput(NamedTuple):
    result: WorkerReply
    data: bytes
    """The serialized output, which only workers parse. Empty if the stage raised."""


class StageOutputCache:
    """Stores only the outputs of `nodes`, and only from a worker that has run no other code."""

    def __init__(self, nodes: Iterable[Node] = ()) -> None:
        outputs = [node for node in nodes if isinstance(node, StageNode)]
        sources = {node for output in outputs for node in output.inputs.values() if isinstance(node, SourceNode)}
        self.cacheable_keys = frozenset(output.key for output in outputs)
        self.entries: dict[str, CachedOutput] = {}
        self.results: dict[str, WorkerReply] = {}
        """The result of every stored output, also if its table is not in `entries`."""
        self.free_bytes = BASE_CAPACITY_BYTES + CAPACITY_PER_SOURCE_BYTE * sum(source.data.size for source in sources)

    def should_store(self, key: str) -> bool:
        return key in self.cacheable_keys and key not in self.results

    def store_output(self, key: str, result: WorkerReply, data: bytes) -> None:
        """Store an output. If `data` is empty or over `free_bytes`, a runner that needs the table computes it."""
        if result.error or 0 < len(data) <= self.free_bytes:
            self.free_bytes -= len(data)
            self.entries[key] = CachedOutput(result, data)
        self.results[key] = result  # Last, so that another thread that sees it also sees the entry.
