from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_doctor.graders.comparison import are_tables_equal, compare_tables, find_unmatched_rows, groups
from tests.graders.comparison.oracle import count_maximum_matching

MIDNIGHT = datetime(2024, 2, 29)
TEN_AM = datetime(2024, 2, 29, 10)
CLOSE_FLOATS = [step * 0.7e-6 for step in range(-2, 5)]
NAIVE_TEXTS = [
    "2024-02-29",
    "2024-02-29 00:00:00",
    "2024-02-29T00:00:00",
    "2024-02-29T10:00",
    "2024-02-29 10:00:00.000",
]
ZONED_TEXTS = ["2024-02-29T10:00:00Z", "2024-02-29 11:00+01", "2024-02-29 04:30:00-05:30", "2024-02-29T12:00:00.0+0200"]
NUMBERS = [
    (pa.int64(), [0, 1, -1, 2**53, 2**53 + 1, -(2**63), 2**63 - 1]),
    (pa.uint64(), [0, 1, 2**53 + 1, 2**63, 2**64 - 1]),
    (pa.int8(), [0, 1]),
    (pa.bool_(), [False, True]),
    (pa.float32(), [0.0, 1.0, 0.5]),
    (pa.float64(), [-0.0, 1.0, 1 + 1e-9, np.nan, np.inf, -np.inf, 2.0**53, 2.0**63, 2.0**64, 1.7e308, -1.7e308]),
    (pa.float64(), [*CLOSE_FLOATS, np.nan, np.inf]),
    (pa.decimal128(25, 2), [Decimal(1), Decimal("0.50"), Decimal(2**53 + 1)]),
]
TIMESTAMPS = [
    (pa.large_string(), [*NAIVE_TEXTS, *ZONED_TEXTS, "2024-02-30", "2024-03-01", "x"]),
    (pa.string(), NAIVE_TEXTS[1:3]),
    (pa.date32(), [date(2024, 2, 29), date(2024, 3, 1)]),
    (pa.timestamp("s"), [MIDNIGHT, TEN_AM]),
    (pa.timestamp("ns"), [MIDNIGHT, TEN_AM]),
    (pa.timestamp("us", "Asia/Tokyo"), [TEN_AM.replace(tzinfo=UTC), MIDNIGHT.replace(tzinfo=UTC)]),
    (pa.timestamp("ms", "UTC"), [TEN_AM.replace(tzinfo=UTC)]),
]
OTHERS = [
    (pa.null(), [None]),
    (pa.large_string(), ["", "a", "A", "a ", "1", "\x001"]),
    (pa.dictionary(pa.int8(), pa.string()), ["a", "A", "2024-02-29"]),
    (pa.duration("s"), [timedelta(0), timedelta(seconds=-1)]),
    (pa.duration("us"), [timedelta(0), timedelta(seconds=-1), timedelta(microseconds=1)]),
]
FAMILIES = [NUMBERS, TIMESTAMPS, OTHERS, NUMBERS + TIMESTAMPS + OTHERS]
RANDOM_GENERATORS = st.integers(0, 2**32).map(np.random.default_rng)


def create_settings(count):
    return settings(max_examples=count, derandomize=True, deadline=None, database=None)


def draw_table(rng, families, row_count):
    columns = {}
    for index, family in enumerate(families):
        data_type, values = family[rng.integers(len(family))]
        pool = [*values, None] if rng.random() < 0.5 else values
        # The slice checks that code which reads buffers applies the array's offset.
        columns[f"c{index}"] = pa.array([pool[i] for i in rng.integers(len(pool), size=row_count + 1)], data_type)[1:]
    return pa.table(columns)


def draw_families(rng):
    return [FAMILIES[i] for i in rng.integers(len(FAMILIES), size=rng.integers(1, 4))]


def check_against_oracle(actual, expected):
    names = expected.column_names
    pair_count = count_maximum_matching(actual, expected, names)
    union_size = len(actual) + len(expected) - pair_count
    column_matches = [
        count_maximum_matching(actual, expected, [name]) == len(actual) == len(expected) for name in names
    ]
    result = compare_tables(actual, expected)
    assert result.row_score == (pair_count / union_size if union_size else 1)
    assert result.column_score == sum(column_matches) / len(names)
    assert result.is_equal == are_tables_equal(actual, expected) == (pair_count == union_size)
    extra, missing = find_unmatched_rows(actual, expected)
    assert (len(extra), len(missing)) == (len(actual) - pair_count, len(expected) - pair_count)
    matched = [
        table.take(np.setdiff1d(np.arange(len(table)), unmatched))
        for table, unmatched in ((actual, extra), (expected, missing))
    ]
    assert count_maximum_matching(*matched, names) == pair_count


@create_settings(700)
@given(RANDOM_GENERATORS)
def test_comparison_matches_the_oracle(rng):
    families = draw_families(rng)
    row_count = rng.integers(8)
    other_row_count = row_count if rng.random() < 0.6 else rng.integers(8)
    check_against_oracle(draw_table(rng, families, row_count), draw_table(rng, families, other_row_count))


@create_settings(200)
@given(RANDOM_GENERATORS)
def test_close_floats_get_a_maximum_matching(rng):
    families = [[(pa.float64(), CLOSE_FLOATS)]] * rng.integers(1, 4) + [[(pa.int64(), [1])]]
    check_against_oracle(draw_table(rng, families, 10), draw_table(rng, families, rng.integers(9, 12)))


@create_settings(150)
@given(RANDOM_GENERATORS)
def test_row_order_and_chunking_are_ignored(rng):
    table = draw_table(rng, draw_families(rng), rng.integers(60))
    shuffled = table.take(rng.permutation(len(table))).select(table.column_names[::-1])
    assert are_tables_equal(pa.concat_tables([shuffled[:5], shuffled[5:]]), table)


@pytest.mark.parametrize("bucket_count", [1, 3])
def test_hash_collisions_do_not_change_the_result(monkeypatch, bucket_count):
    original_hash = groups._hash_rows
    monkeypatch.setattr(
        groups,
        "_hash_rows",
        lambda keys, row_count: (original_hash(keys, row_count) % np.uint64(bucket_count)) << np.uint64(60),
    )
    rng = np.random.default_rng(0)
    for _ in range(40):
        families = [[family[0]] for family in draw_families(rng)]
        check_against_oracle(draw_table(rng, families, 9), draw_table(rng, families, 9))


@create_settings(100)
@given(st.lists(st.datetimes(datetime(2, 1, 1), datetime(9998, 1, 1)), min_size=1), st.integers(-1439, 1439))
def test_any_timestamp_matches_its_iso_text(timestamps, minutes):
    assert are_tables_equal(
        pa.table({"t": [timestamp.isoformat() for timestamp in timestamps]}), pa.table({"t": timestamps})
    )
    zone = f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"
    instants = pa.array([timestamp - timedelta(minutes=minutes) for timestamp in timestamps], pa.timestamp("us", "UTC"))
    assert are_tables_equal(
        pa.table({"t": [f"{timestamp}{zone}" for timestamp in timestamps]}), pa.table({"t": instants})
    )
