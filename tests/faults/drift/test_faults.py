"""Every drift changes the data, is reverted only by a correct repair and is skipped where it would be ambiguous."""

import re
from random import Random

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from pipeline_doctor.faults.drift.feed import Feed
from pipeline_doctor.faults.registry import get_fault_kinds
from pipeline_doctor.graders.comparison import are_tables_equal
from pipeline_doctor.pipelines.manifest import Source
from tests.faults.drift.cases import CASES, COLUMN_DESCRIPTIONS, generate_orders
from tests.faults.harness import run_stage

KINDS = {name: kind for name, kind in get_fault_kinds().items() if kind.target == "drift"}
VISIBLE = generate_orders(1)
HIDDEN = generate_orders(2)


def build_feed(frame, descriptions=COLUMN_DESCRIPTIONS):
    key = [name for name in frame if name.startswith("order_id")]
    return Feed(name="orders", source=Source(columns=descriptions, key=key), frame=frame, variable="df", reader_code="")


def find_drifts(kind, frame, descriptions=COLUMN_DESCRIPTIONS, seed=0):
    return list(KINDS[kind].find(build_feed(frame, descriptions), Random(seed)))


def apply_drift(drift, frame):
    """Return `frame` with `drift` applied and its rows shuffled, so that no repair can depend on row order."""
    return drift.apply(frame, np.random.default_rng(0)).sample(frac=1, random_state=0).reset_index(drop=True)


def restores_table(code, drifted, original):
    repaired = run_stage("pandas", f"{code}\nresult = df", {"orders": drifted})
    return are_tables_equal(repaired, pa.Table.from_pandas(original, preserve_index=False))


def build_repair_preamble(drift, drifted, original):
    lines = ["import json"]
    if cut_over := re.search(r"`day` on or after ([\d-]{10})", drift.notice):
        lines.append(f"late = df['day'] >= {cut_over[1]!r}")
    lines += [f"new = {name!r}" for name in drifted if name not in original]
    return "\n".join(lines) + "\n"


def test_every_kind_has_a_case():
    assert set(CASES) == set(KINDS)


@pytest.mark.parametrize("kind", CASES)
def test_only_correct_repairs_restore_hidden_batch(kind):
    case = CASES[kind]
    names = case.columns.split()
    original = HIDDEN[names]
    drift = find_drifts(kind, VISIBLE[names])[0]
    drifted = apply_drift(drift, original)
    preamble = build_repair_preamble(drift, drifted, original)
    assert original.equals(HIDDEN[names]), "the drift mutates its input"
    assert not restores_table("df = df", drifted, original), "the drift changes nothing"
    assert restores_table(drift.repair, drifted, original), "the reference repair fails"
    assert restores_table(preamble + case.correct, drifted, original), "the correct repair fails"
    assert not restores_table(preamble + case.incorrect, drifted, original), "the incorrect repair passes"


def use_special_characters(frame):
    return frame.rename(columns=lambda name: f"""{name} "it's" {{0}} \\ é""")


def use_datetime_dtypes(frame):
    return frame.assign(day=pd.to_datetime(frame.day), paid_at=pd.to_datetime(frame.paid_at, utc=True))


def use_nullable_dtypes(frame):
    return frame.assign(vendor=frame.vendor.mask(frame.index % 7 == 0)).convert_dtypes()


@pytest.mark.parametrize(
    "variant", [pd.DataFrame.copy, use_special_characters, use_datetime_dtypes, use_nullable_dtypes]
)
def test_reference_repairs_restore_wide_table(variant):
    visible = variant(VISIBLE)
    hidden = variant(HIDDEN)
    feed = build_feed(
        visible, {new: COLUMN_DESCRIPTIONS.get(old, "") for old, new in zip(VISIBLE, visible, strict=True)}
    )
    drifts_by_kind = {name: next(iter(kind.find(feed, Random(name))), None) for name, kind in KINDS.items()}
    drifts_by_kind = {name: drift for name, drift in drifts_by_kind.items() if drift}
    assert len(drifts_by_kind) >= 35
    assert [
        name
        for name, drift in drifts_by_kind.items()
        if not restores_table(drift.repair, apply_drift(drift, hidden), hidden)
    ] == []


@pytest.mark.parametrize(
    "frame",
    [
        VISIBLE.head(0),
        VISIBLE.head(1),
        VISIBLE.mask(VISIBLE.notna()),
        VISIBLE.astype(object),
        VISIBLE.assign(amount=np.inf, balance=0.0, kind="", sent_epoch=VISIBLE.sent_epoch.astype("int32")),
        VISIBLE.rename(columns={"amount": "", "kind": "種類"}),
    ],
    ids=["empty", "one row", "all null", "objects", "extremes", "nameless"],
)
def test_column_rename_applies_to_degenerate_tables(frame):
    feed = build_feed(frame)
    drifts_by_kind = {name: list(kind.find(feed, Random(0))) for name, kind in KINDS.items()}
    assert len(drifts_by_kind["column_renamed"]) == len(frame.columns)


def test_notice_names_sender_column_and_only_one_sender_changes():
    names = ["day", "vendor", "amount"]
    candidates = (
        drift for seed in range(20) for drift in find_drifts("money_in_minor_units", VISIBLE[names], seed=seed)
    )
    drift = next(drift for drift in candidates if "`vendor`" in drift.notice)
    changed_mask = drift.apply(HIDDEN[names], np.random.default_rng(0)).amount != HIDDEN.amount
    (sender,) = set(HIDDEN.vendor[changed_mask])
    day = re.search(r"on or after ([\d-]{10})", drift.notice)[1]
    assert changed_mask.equals((HIDDEN.vendor == sender) & (HIDDEN.day >= day))
    assert sender not in drift.notice


@pytest.mark.parametrize("name", ["round", "status", "priority", "verdict", "currency", "account_manager"])
def test_non_system_label_is_not_a_sender_column(name):
    assert build_feed(VISIBLE[["vendor"]]).sender_columns
    assert not build_feed(VISIBLE[["vendor"]].set_axis([name], axis=1)).sender_columns


@pytest.mark.parametrize(
    ("kind", "column_overrides"),
    [
        ("batch_redelivered", {"delivery": 1}),
        ("superseded_revisions_included", {"attempt": 1}),
        ("sign_convention_flipped", {"amount": VISIBLE.amount.mask(VISIBLE.index == 0, -5.0)}),
        ("figure_becomes_running_total", {"amount": VISIBLE.balance}),
        ("figure_becomes_running_total", {"member_no": range(len(VISIBLE))}),
        ("unit_price_becomes_line_total", {"quantity": VISIBLE.quantity - 1}),
        ("null_becomes_number", {"temperature": VISIBLE.temperature}),
        ("category_subdivided", {"outcome": np.resize(["home", "care_home"], len(VISIBLE))}),
        ("value_sent_only_on_change", {"member_no": "M" + VISIBLE.member_no.astype(str) + np.resize(["", " "], 240)}),
    ],
)
def test_kind_yields_no_drift_if_its_notice_is_ambiguous(kind, column_overrides):
    frame = VISIBLE[CASES[kind].columns.split()]
    assert find_drifts(kind, frame)
    assert not find_drifts(kind, frame.assign(**column_overrides))


def test_temperature_difference_is_not_converted():
    frame = VISIBLE[["day", "temperature"]]
    assert find_drifts("temperature_in_fahrenheit", frame)
    assert not find_drifts("temperature_in_fahrenheit", frame, {"temperature": "Degrees Celsius to add to a reading."})


def test_blind_repair_is_set_only_on_decorated_kinds():
    assert {drift.blind_repair for drift in find_drifts("letter_case_changed", VISIBLE)} == {True}
    assert {drift.blind_repair for drift in find_drifts("money_in_minor_units", VISIBLE)} == {False}
