"""Writes pipeline directories for tests: from given stages and tables, or from `styles` with seeded data."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

STYLE_DIRECTORY = Path(__file__).with_name("styles")
CLEAN_CODE = 'df["status"] = df["status"].str.lower()\nresult = df[df["status"] != "void"]\n'
TOTALS_CODE = "SELECT region, COUNT(*) AS orders, SUM(amount) AS total FROM data WHERE amount >= 20 GROUP BY region\n"


def generate_orders(row_count=300, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "order_id": np.arange(row_count) + 100_000 * (seed + 1),
            "region": rng.choice(["north", "south", "west"], row_count),
            "status": rng.choice(["paid", "PAID", "void", "VOID"], row_count, p=[0.5, 0.2, 0.15, 0.15]),
            "amount": rng.integers(100, 9_000, row_count) / 100,
        }
    )


def write_pipeline(root, stages=None, tables=None, **manifest):
    """`stages` maps a file name to its code, or to its inputs and code. The default input is the previous table."""
    tables = {"orders": generate_orders()} if tables is None else tables
    root.mkdir(parents=True, exist_ok=True)
    for name, frame in tables.items():
        frame.to_csv(root / f"{name}.csv", index=False)
    entries = []
    last_table = next(iter(tables))
    for file, stage in (stages or {"clean.py": CLEAN_CODE, "totals.sql": TOTALS_CODE}).items():
        inputs, code = ([last_table], stage) if isinstance(stage, str) else stage
        (root / file).write_bytes(code.encode())
        last_table = Path(file).stem
        entries.append({"id": last_table, "inputs": inputs, "code": file})
    sources = {name: f"{name}.csv" for name in tables}
    content = {"name": "shop", "sources": sources, "stages": entries, "outputs": [last_table], **manifest}
    (root / "pipeline.yaml").write_text(yaml.safe_dump(content, sort_keys=False))
    return root


def write_style_pipeline(style, parent):
    root = shutil.copytree(STYLE_DIRECTORY / style, parent / style)
    (root / "data").mkdir()
    for name, frame in generate_style_tables(style).items():
        frame.to_csv(root / "data" / f"{name}.csv", index=False)
    return root


def generate_style_tables(style):
    return {"chains": _generate_web_shop_tables, "helpers": _generate_gym_tables, "ctes": _generate_lending_tables}[
        style
    ](np.random.default_rng(0))


def _generate_timestamps(rng, count, days):
    return pd.Timestamp("2025-01-01") + pd.to_timedelta(rng.integers(0, days * 86_400, count), unit="s")


def _generate_web_shop_tables(rng):
    placed = _generate_timestamps(rng, 600, 120)
    first = pd.DataFrame(
        {
            "order_id": np.arange(5_000, 5_600),
            "customer": [f"c{number}" for number in rng.integers(0, 150, 600)],
            "placed": placed,
            "updated": placed,
            "status": rng.choice(["paid", "Paid", "shipped ", "Cancelled"], 600),
            "discount": rng.choice([np.nan, 0.1, 0.25], 600),
        }
    )
    edited = first.sample(120, random_state=1).assign(
        updated=lambda rows: rows["updated"] + pd.Timedelta(hours=5), status=rng.choice(["paid", "Cancelled"], 120)
    )
    items = pd.DataFrame(
        {
            "order_id": rng.choice(first["order_id"], 1_400),
            "sku": [f"S{number:02}" for number in rng.integers(0, 33, 1_400)],
            "qty": rng.integers(0, 5, 1_400),
            "price_cents": rng.integers(300, 5_000, 1_400),
        }
    )
    products = pd.DataFrame({"sku": [f"S{n:02}" for n in range(30)], "category": rng.choice(["toys", "books"], 30)})
    return {"orders": pd.concat([first, edited]), "items": items, "products": products}


def _generate_gym_tables(rng):
    members = pd.DataFrame(
        {
            "MemberNo": np.arange(700, 860),
            "Plan": rng.choice(["basic", "Basic", "plus"], 160),
            "Fee": rng.choice(["$19.90", "$34.50"], 160),
            "Joined": _generate_timestamps(rng, 160, 300).strftime("%d/%m/%Y"),
        }
    )
    members.loc[0, "Joined"] = "25/01/2025"
    visits = pd.DataFrame(
        {
            "member": rng.integers(700, 870, 900),
            "club": rng.choice(["docks", "park", "mall"], 900),
            "entered": _generate_timestamps(rng, 900, 60),
            "minutes": np.where(rng.random(900) < 0.06, np.nan, rng.integers(0, 28, 900) * 10),
            "guests": rng.choice([np.nan, 1, 2], 900),
        }
    )
    return {"visits": pd.concat([visits, visits.sample(70, random_state=1)]), "members": members}


def _generate_lending_tables(rng):
    due = _generate_timestamps(rng, 700, 150).normalize()
    first = pd.DataFrame(
        {
            "loan_id": np.arange(1, 701),
            "version": 1,
            "reader_id": rng.integers(1, 180, 700),
            "branch": rng.choice(["CEN", "cen", "EAS ", "WES"], 700),
            "kind": rng.choice(["adult", "child", "staff"], 700),
            "due": due,
            "returned": (due + pd.to_timedelta(rng.integers(-9, 14, 700), unit="D")).where(rng.random(700) > 0.1),
        }
    )
    renewed = first.sample(150, random_state=1).assign(version=2, due=lambda rows: rows["due"] + pd.Timedelta(days=7))
    payments = pd.DataFrame(
        {
            "loan_id": rng.integers(1, 701, 200),
            "cents": rng.integers(1, 12, 200) * 25,
            "status": rng.choice(["ok", "ok", "failed"], 200),
        }
    )
    branches = pd.DataFrame({"branch": ["CEN", "EAS", "WES"], "name": ["Central", "East", "West"]})
    return {"loans": pd.concat([first, renewed]), "payments": payments, "branches": branches}
