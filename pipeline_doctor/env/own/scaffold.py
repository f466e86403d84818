"""Writes the example pipeline directory that `init` creates."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

from pipeline_doctor.atomic_files import create_directory_atomically
from pipeline_doctor.pipelines.manifest import MANIFEST_FILENAME
from pipeline_doctor.tasks.catalog import SPLITS

__all__ = ["write_scaffold"]

TEMPLATE_DIRECTORY = Path(__file__).with_name("template")
TEMPLATE_NAME = "my_pipeline"
ORDER_COUNT = 600
CUSTOMER_COUNT = 40
ORDER_COLUMNS = ("order_id", "customer_id", "ordered_at", "channel", "status", "quantity", "unit_price", "discount")


def write_scaffold(directory: Path) -> str:
    """Write the example pipeline to `directory`, which must be new or empty, and return the pipeline's name.

    The name is derived from that of `directory`, or is `TEMPLATE_NAME` if that would be invalid.
    """
    name = re.sub(r"[^A-Za-z0-9]+", "_", directory.resolve().name).strip("_")[:64]
    if not name[:1].isalpha() or name in SPLITS:
        name = TEMPLATE_NAME
    with create_directory_atomically(directory) as staging_directory:
        _copy_template(staging_directory, name)
        _write_sample_data(staging_directory / "data")
    return name


def _copy_template(directory: Path, pipeline_name: str) -> None:
    (directory / "stages").mkdir()
    for pattern in (MANIFEST_FILENAME, "stages/*.py", "stages/*.sql"):
        for path in TEMPLATE_DIRECTORY.glob(pattern):
            text = path.read_text(encoding="utf-8").replace(TEMPLATE_NAME, pipeline_name)
            (directory / path.relative_to(TEMPLATE_DIRECTORY)).write_text(text, encoding="utf-8")


def _write_sample_data(data_directory: Path) -> None:
    data_directory.mkdir()
    random = Random(0)
    customers = ((f"C{index:03}", random.choice(["north", "south", "west"])) for index in range(CUSTOMER_COUNT))
    _write_csv(data_directory / "customers.csv", ("customer_id", "region"), customers)
    _write_csv(data_directory / "orders.csv", ORDER_COLUMNS, _generate_orders(random))


def _write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([columns, *rows])


def _generate_orders(random: Random) -> Iterator[Sequence[object]]:
    """Yield rows with the defects that the stages handle: duplicates, inconsistent text, nulls, unknown customers."""
    for index in range(ORDER_COUNT):
        row = (
            f"A{10_000 + index}",
            f"C{random.randrange(CUSTOMER_COUNT + 4):03}",
            datetime(2025, 1, 1) + timedelta(minutes=215 * index + random.randrange(200)),
            random.choice(["web", "app", "phone"]),
            random.choices(["paid", "Paid ", "shipped", "cancelled"], [5, 2, 4, 2])[0],
            random.randint(1, 6),
            f"{random.uniform(8, 60):.2f}",
            random.choice(["", "", "1.50", "4.00"]),
        )
        yield from [row] * (2 if random.random() < 0.1 else 1)
