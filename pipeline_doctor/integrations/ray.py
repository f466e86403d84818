"""Run the episodes of an evaluation, or the builds of a pack, on a Ray cluster. Only the driver writes files."""

import logging
import socket
from collections import deque
from collections.abc import Callable, Generator, Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from pipeline_doctor.baseline.errors import RunStoppedError
from pipeline_doctor.baseline.player import Player
from pipeline_doctor.baseline.records import EpisodeOutcome, EpisodeResult, EpisodeSlot, Transcript
from pipeline_doctor.baseline.settings import Settings

try:
    import ray
except ImportError:
    raise RunStoppedError("--ray needs Ray: install this package with its `ray` extra") from None

MAX_RETRIES = 3
CONNECT_TIMEOUT_SECONDS = 10
QUEUED_CALLS_PER_CPU = 4


class RayCluster:
    """A thread-safe connection to the cluster at `address`. An episode whose node fails restarts on another node."""

    def __init__(self, address: str, settings: Settings) -> None:
        self._settings = settings
        self._identity = settings.identity
        self.cpu_count = _connect_to_cluster(address)
        """The cluster runs one episode on each CPU."""
        self._remote_function = ray.remote(_run_episode).options(num_cpus=1, max_retries=MAX_RETRIES, name="episode")

    def close(self) -> None:
        ray.shutdown()

    def play_episode(self, slot: EpisodeSlot) -> EpisodeResult:
        try:
            return ray.get(self._remote_function.remote(self._settings, self._identity, slot))
        except ray.exceptions.RayTaskError as error:
            # The message of Ray's wrapper includes the worker's traceback.
            raise error.cause from None
        except ray.exceptions.RayError as error:
            outcome = EpisodeOutcome(*slot, error=f"Ray lost the episode: {type(error).__name__}")
            return EpisodeResult(outcome, Transcript(), is_outage=True)


def map_on_cluster[T, R](address: str, function: Callable[[T], R], items: Iterable[T]) -> Generator[R]:
    """Yield `function(item)` for each of `items`, in order. A call whose node fails restarts on another node."""
    cpu_count = _connect_to_cluster(address)
    try:
        remote_function = ray.remote(_call_function).options(num_cpus=1, max_retries=MAX_RETRIES)
        references = (remote_function.remote(function, item) for item in items)
        pending_references = deque(islice(references, QUEUED_CALLS_PER_CPU * cpu_count))
        while pending_references:
            yield ray.get(pending_references.popleft())
            pending_references.extend(islice(references, 1))
    except ray.exceptions.RayTaskError as error:
        raise error.cause from None
    except ray.exceptions.RayError as error:
        raise RunStoppedError(f"Ray lost a call ({type(error).__name__}): run the same command to resume") from None
    finally:
        ray.shutdown()


def _call_function(function: Callable[[Any], Any], item: Any) -> Any:
    """`ray.remote` does not accept a `functools.partial`."""
    return function(item)


def _connect_to_cluster(address: str) -> int:
    """Return the cluster's CPU count."""
    if address != "auto":
        _check_address(address)
    ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    return max(1, int(ray.cluster_resources().get("CPU", 0)))


def _check_address(address: str) -> None:
    """Raise unless `address` accepts a connection. `ray.init` retries an unreachable address for many minutes."""
    parts = urlsplit(address if "://" in address else f"//{address}")
    if not (parts.hostname and parts.port):
        raise RunStoppedError(f"--ray must be the head node's host:port or 'auto', not {address!r}")
    try:
        socket.create_connection((parts.hostname, parts.port), timeout=CONNECT_TIMEOUT_SECONDS).close()
    except OSError as error:
        raise RunStoppedError(f"no Ray cluster answers at {parts.hostname}:{parts.port}: {error}") from None


def _run_episode(settings: Settings, driver_identity: dict[str, Any], slot: EpisodeSlot) -> EpisodeResult:
    player, node_identity = _get_worker_player(settings)
    differences = [
        f"{name} ({node_identity.get(name)!r}, not {value!r})"
        for name, value in driver_identity.items()
        if node_identity.get(name) != value
    ]
    if differences:
        node_address = ray.util.get_node_ip_address()
        raise RunStoppedError(f"the Ray node {node_address} differs from the driver in {', '.join(differences)}")
    return player.play(slot)


@lru_cache(1)
def _get_worker_player(settings: Settings) -> tuple[Player, dict[str, Any]]:
    """Return this process's player, and the identity computed on this node. `replace` drops the driver's cached one."""
    return Player(settings), replace(settings).identity
