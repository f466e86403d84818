import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_doctor.graders.rubric.keys import match_keys

KEY = st.integers(0, 9)


@settings(derandomize=True, deadline=None)
@given(st.lists(KEY | st.none()), st.lists(KEY, unique=True))
def test_each_row_is_matched_duplicate_or_unexpected(actual_keys, expected_keys):
    match = match_keys(*(pa.chunked_array([values], pa.int64()) for values in (actual_keys, expected_keys)))
    pairs = [(index, actual_keys.index(key)) for index, key in enumerate(expected_keys) if key in actual_keys]
    assert list(zip(match.expected_indices, match.actual_indices, strict=True)) == pairs
    assert match.duplicate_count == sum(actual_keys.count(key) - 1 for key in expected_keys if key in actual_keys)
    assert match.unexpected_keys.to_pylist() == [key for key in actual_keys if key not in expected_keys]
