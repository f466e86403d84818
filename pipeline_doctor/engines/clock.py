"""The frozen clock of the current run, which every engine reads in place of the system clock."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass
class FrozenClock:
    epoch_microseconds: int
    was_read: bool = False

    def read_microseconds(self) -> int:
        self.was_read = True
        return self.epoch_microseconds


_clocks: list[FrozenClock] = []


def get_frozen_clock() -> FrozenClock | None:
    """Return the clock of the current run, or None if it uses the system clock."""
    return _clocks[-1] if _clocks else None


@contextmanager
def install_clock(clock: FrozenClock) -> Iterator[None]:
    _clocks.append(clock)
    try:
        yield
    finally:
        _clocks.pop()
