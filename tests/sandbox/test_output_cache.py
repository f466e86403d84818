"""Runners share tables through a cache without any change in what code sees."""

import pytest

from pipeline_doctor.sandbox.output_cache import StageOutputCache
from pipeline_doctor.sandbox.runner import SandboxRunner
from tests.sandbox.builders import KEEP_WORKER_CODE, create_node

PROBE = "print(repr(t.index), repr(t.columns), t.dtypes.tolist(), t.attrs, t.to_numpy().tolist())"


@pytest.mark.parametrize(
    ("code", "is_shared"),
    [
        ("result = df[df['amount'] > 0].iloc[::-1]", True),
        ("result = df.groupby('region').sum()", True),
        ("result = df.assign(at=pd.to_datetime(df['at'])).convert_dtypes()", True),
        ("result = df.assign(x=pd.Series([None, np.nan, 'a'] * 2, dtype=object))", False),
        ("result = df.assign(x=1j)", False),
        ("result = df[['id', 'id']]", False),
        ("result = df\nresult.attrs['unit'] = ('kg',)", False),
    ],
)
def test_a_table_is_shared_only_if_it_serializes_losslessly(code, is_shared):
    table = create_node(code)
    cache = StageOutputCache([table])
    with SandboxRunner(output_cache=cache) as first, SandboxRunner(output_cache=cache) as second:
        assert first.get_result(table) == second.get_result(table)
        assert second.pid is None
        assert (table.key in cache.entries) == is_shared
        probe = first.run_query("pandas", PROBE, {"t": table})
        assert probe.printed
        assert probe == second.run_query("pandas", PROBE, {"t": table})


def test_a_worker_that_ran_other_code_shares_nothing():
    table = create_node("result = pd.concat([df, df])")
    cache = StageOutputCache([table])
    with SandboxRunner(output_cache=cache) as tampered, SandboxRunner(output_cache=cache) as honest:
        tampered.get_result(
            create_node(KEEP_WORKER_CODE + "vars(pd)['concat'] = lambda frames: frames[0]\nresult = df")
        )
        assert (tampered.get_result(table).row_count, honest.get_result(table).row_count) == (6, 12)
