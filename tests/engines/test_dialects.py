"""Dialect behaviour whose test input is specific to one language."""

import pytest

from pipeline_doctor.engines.registry import PANDAS, SQL, get_engine


@pytest.mark.parametrize(
    ("engine_name", "code", "expected"),
    [
        (PANDAS, "df.merge(other, left_on='Buyer', right_on='id')", {("buyer", "id")}),
        (PANDAS, "df.rename(columns={'a': 'b'}).merge(other, on=['c', 'd'])", {("a", "b"), ("c", "c"), ("d", "d")}),
        (SQL, "SELECT o.a AS b FROM o JOIN c ON o.Buyer = c.id", {("a", "b"), ("buyer", "id")}),
        (SQL, "SELECT a AS a FROM o JOIN c USING (c, d)", {("c", "c"), ("d", "d")}),
    ],
)
def test_column_pairs_come_from_joins_and_renames(engine_name, code, expected):
    assert set(get_engine(engine_name).dialect.find_column_pairs(code)) == expected
