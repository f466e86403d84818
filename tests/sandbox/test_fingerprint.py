"""Two tables have equal fingerprints only if no stage can distinguish them."""

from pipeline_doctor.sandbox.runner import SandboxRunner
from tests.sandbox.builders import create_node

DISTINCT_EXPRESSIONS = [
    "df",
    "df.iloc[::-1]",
    "df.iloc[::-1].reset_index(drop=True)",
    "df.iloc[:, ::-1]",
    "df.iloc[:-1]",
    "df.set_axis(df.index + 1)",
    "df.rename_axis('row')",
    "df.rename_axis(columns='field')",
    "df.rename(columns={'id': 0})",
    "df.rename(columns={'id': '0'})",
    "df.set_flags(allows_duplicate_labels=False)",
    "df.pipe(lambda d: d.attrs.update(unit='kg') or d)",
    *(f"df.astype({{'id': '{dtype}'}})" for dtype in ("int32", "Int64", "float64", "object", "int64[pyarrow]")),
    *(f"df.astype({{'region': '{dtype}'}})" for dtype in ("string", "object", "category")),
    "df.astype({'region': pd.CategoricalDtype(['north', 'South ', 'East'])})",
    "df.fillna({'region': ''})",
    "df.assign(amount=df['amount'] + 1e-9)",
    "df.assign(at=pd.to_datetime(df['at']))",
    "df.assign(at=pd.to_datetime(df['at']).dt.as_unit('s'))",
    "df.assign(at=pd.to_datetime(df['at'], utc=True))",
    "df.assign(at=pd.to_datetime(df['at'], utc=True).dt.tz_convert('Asia/Tokyo'))",
]
EQUIVALENT_EXPRESSIONS = [
    "df.copy()",
    "pd.concat([df[:2], df[2:]])",
    "pd.concat([df, df], ignore_index=True).head(6)",
    "df.assign(amount=df['amount'] * 1, region=df['region'].str.replace('?', ''))",
]


def compute_fingerprints(expressions):
    with SandboxRunner() as runner:
        return [runner.compute_fingerprint(create_node(f"result = {expression}")) for expression in expressions]


def test_any_difference_that_code_can_observe_changes_the_fingerprint():
    fingerprints = compute_fingerprints(DISTINCT_EXPRESSIONS)
    assert None not in fingerprints
    assert len(set(fingerprints)) == len(DISTINCT_EXPRESSIONS)


def test_the_fingerprint_is_independent_of_the_computation_and_the_worker():
    assert compute_fingerprints(EQUIVALENT_EXPRESSIONS) == compute_fingerprints(["df"]) * len(EQUIVALENT_EXPRESSIONS)


def test_a_failed_or_unpicklable_output_has_no_fingerprint():
    assert compute_fingerprints(["1 / 0", "df.assign(x=[lambda: 0] * 6)"]) == [None, None]
