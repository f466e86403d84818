"""Business domains. Each YAML file in this directory is one `Domain`, named after the file."""

from functools import cache
from pathlib import Path
from typing import Annotated, Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field

type Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")]
type Categories = Annotated[dict[Name, Annotated[list[Name], Field(min_length=3, max_length=6)]], Field(min_length=1)]
"""Column name to values, the most frequent first."""
type DimensionKind = Literal["account", "item", "site"]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Entity(_Entry):
    name: Name
    """A singular noun. The key column is `<name>_id`."""
    table: Name
    """The plural."""
    prefix: str = ""
    """Of identifiers. With none they are integers."""

    @property
    def noun(self) -> str:
        return self.name.replace("_", " ")

    @property
    def plural(self) -> str:
        return self.table.replace("_", " ")


class Dimension(Entity):
    categories: Categories
    since: Name
    """A date column: when the entity joined, opened or was introduced."""


class Device(Entity):
    """What records the events, and is upgraded from time to time."""

    software: str
    models: Annotated[list[Name], Field(min_length=3, max_length=3)]


class Amount(_Entry):
    name: Name
    description: str
    typical: Annotated[float, Field(ge=8)]
    kind: Literal["charge", "payout", "value"]
    """The account pays it, the account receives it, or it is a valuation that nobody pays."""


class Quantity(_Entry):
    name: Name
    unit: str
    """A plural noun."""
    typical: Annotated[int, Field(ge=3, le=60)]


class Measurement(_Entry):
    name: Name
    """Without its unit. The column is `<name>_<unit>`."""
    unit: Name
    typical: Annotated[float, Field(ge=4)]
    small_unit: Name
    factor: Literal[10, 60, 100, 1000]
    """How many `small_unit` make one `unit`."""


class Completion(_Entry):
    name: Name
    """A timestamp column, never before the event's own."""
    description: str
    duration: Name
    """What the time between the two is called."""
    typical_minutes: Annotated[int, Field(ge=10)]


class Event(Entity):
    timestamp: Name
    description: str
    """Of `timestamp`."""
    completion: Completion | None = None
    valid_statuses: Annotated[list[Name], Field(min_length=2, max_length=2)]
    """Those that always count, the most frequent first."""
    pending_status: Name
    invalid_statuses: Annotated[list[Name], Field(min_length=2, max_length=2)]
    categories: Categories
    flags: dict[Name, str] = Field(min_length=1)
    """Column name to the clause that holds when it is 1, such as `is gift-wrapped`."""
    amount: Amount | None = None
    quantity: Quantity | None = None
    measurement: Measurement | None = None
    control_table: Name
    control_system: str
    """A system that records the same events independently of the devices."""


class Domain(_Entry):
    name: Name
    split: Literal["train", "validation", "test"]
    organization: str
    currency: Literal["USD", "EUR", "GBP", "CAD", "AUD", "CHF"]
    account: Dimension
    """Who an event is for: a customer, a patient, a supplier."""
    item: Dimension
    """What an event is about: a product, a plan, a route."""
    site: Dimension
    """Where an event happens."""
    device: Device
    events: Annotated[list[Event], Field(min_length=4, max_length=4)]


@cache
def load_domains() -> dict[str, Domain]:
    files = sorted(Path(__file__).parent.glob("*.yaml"))
    return {file.stem: Domain(name=file.stem, **yaml.load(file.read_bytes(), yaml.CSafeLoader)) for file in files}
