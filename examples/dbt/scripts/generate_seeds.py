"""Writes the synthetic seeds. They contain the defects that the staging models handle."""

import csv
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from pathlib import Path
from random import Random

SEED_DIRECTORY = Path(__file__).resolve().parents[1] / "seeds"
RIDER_COUNT = 200
TRIP_COUNT = 1_600
STATION_COUNT = 12
BIKE_COUNT = 40
DISTRICTS = ("Harbour", "Old Town", "University", "Riverside")
PLANS = (("casual", 0, 100, 20, 0), ("commuter", 900, 0, 12, 20), ("student", 400, 50, 10, 10))


def write_seed(name: str, header: str, rows: Iterable[Sequence[object]]) -> None:
    with (SEED_DIRECTORY / f"raw_{name}.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(), *rows])


def write_dimensions(random: Random) -> None:
    write_seed("plans", "plan_code monthly_fee_cents unlock_fee_cents minute_fee_cents free_minutes", PLANS)
    write_seed(
        "stations",
        "station_id district dock_count",
        ((index + 1, DISTRICTS[index % 4], random.randint(8, 30)) for index in range(STATION_COUNT)),
    )
    write_seed(
        "bikes",
        "bike_id model",
        ((100 + index, random.choice(["classic", "Classic", "electric", "cargo"])) for index in range(BIKE_COUNT)),
    )
    riders = (
        (
            1_000 + index,
            random.choice(["casual", "casual ", "commuter", "Commuter", "student"]),
            date(2024, 7, 1) + timedelta(days=random.randrange(180)),
            random.choice(["app", "kiosk", "referral", ""]),
            random.choices(["true", "false"], [1, 9])[0],
        )
        for index in range(RIDER_COUNT)
    )
    write_seed("riders", "rider_id plan_code joined_on signup_channel is_staff", riders)


def write_events(random: Random) -> None:
    trips, payments, refunds, damage_reports = [], [], [], []
    for trip_id in range(10_000, 10_000 + TRIP_COUNT):
        started_at = datetime(2025, 1, 1) + timedelta(minutes=108 * (trip_id - 10_000) + random.randrange(100))
        is_docked = random.random() < 0.94
        trip = (
            trip_id,
            1_000 + random.randrange(RIDER_COUNT - 20),
            100 + random.randrange(BIKE_COUNT),
            random.randint(1, STATION_COUNT),
            random.randint(1, STATION_COUNT) if is_docked else "",
            started_at,
            random.choice([60, 120, 1_800, *(random.randint(150, 4_000) for _ in range(9))]),
            random.choices(["completed", "Completed ", "cancelled", "force_closed"], [12, 3, 2, 2])[0],
        )
        trips += [trip] * (2 if random.random() < 0.06 else 1)
        for _ in range(random.choices([0, 1, 2], [3, 6, 1])[0]):
            payment_id = 50_000 + len(payments)
            method = random.choice(["card", "wallet", "voucher"])
            status = random.choices(["settled", "captured", "declined"], [6, 2, 2])[0]
            payments.append((payment_id, trip_id, method, status, random.randrange(100, 700, 10)))
            for _ in range(random.choices([0, 1, 2], [16, 3, 1])[0]):
                refunds.append((70_000 + len(refunds), payment_id, random.randrange(10, 50, 5)))
        for _ in range(random.choices([0, 1, 2], [16, 3, 1])[0]):
            repair_cents = random.choice(["", *range(500, 4_000, 500)])
            damage_reports.append((90_000 + len(damage_reports), trip_id, random.randint(1, 5), repair_cents))
    write_seed(
        "trips", "trip_id rider_id bike_id start_station_id end_station_id started_at duration_seconds status", trips
    )
    write_seed("payments", "payment_id trip_id method status amount_cents", payments)
    write_seed("refunds", "refund_id payment_id amount_cents", refunds)
    write_seed("damage_reports", "report_id trip_id severity repair_cents", damage_reports)


if __name__ == "__main__":
    write_dimensions(Random(1))
    write_events(Random(2))
