"""Rewrites match pandas code in any style, preserve that style and produce valid Python."""

import ast
import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_doctor.faults.pandas.code import PythonCode
from pipeline_doctor.faults.registry import get_fault_kinds
from tests.faults.harness import find_faults
from tests.faults.pandas.cases import CASES

KINDS = [kind for kind in get_fault_kinds().values() if kind.target == "pandas"]

REWRITES = {
    "a chain link on its own line is removed with its comments": (
        "dedup_keeps_stale",
        "result = (\n    df  # raw\n    # oldest first\n"
        '    .sort_values("v")  # by version\n    .drop_duplicates("k")  # one each\n)\n',
        'result = (\n    df  # raw\n    .drop_duplicates("k")  # one each\n)\n',
    ),
    "a statement is removed with its comments and blank line": (
        "dedup_keeps_stale",
        "x = df.copy()\n\n# Oldest first.\nx.sort_values('v', inplace=True)  # in place\n\n"
        "x.drop_duplicates('k', inplace=True)\n",
        "x = df.copy()\n\nx.drop_duplicates('k', inplace=True)\n",
    ),
    "an argument on its own line": (
        "inner_join_drops_orphans",
        'result = pd.merge(\n    df,\n    b,\n    how="left",  # keep all\n    on="k",\n)\n',
        'result = pd.merge(\n    df,\n    b,\n    on="k",\n)\n',
    ),
    "a new argument follows the layout and the quotes": (
        "left_join_keeps_unmatched",
        "result = df.merge(\n    b,\n    on='k',\n)\n",
        "result = df.merge(\n    b,\n    on='k',\n    how='left',\n)\n",
    ),
    "a new argument goes before the comma of a commented line": (
        "left_join_keeps_unmatched",
        "result = df.merge(\n    b,\n    on='k',  # the key\n)\n",
        "result = df.merge(\n    b,\n    on='k',  # the key\n    how='left',\n)\n",
    ),
    "a positional argument": (
        "outer_join_adds_rows",
        "result = pd.merge(df, b, 'left', 'k')",
        "result = pd.merge(df, b, 'outer', 'k')",
    ),
    "multibyte characters": ("key_padding", 'result = f("é😀", df.città.str.strip())', 'result = f("é😀", df.città)'),
    "unused variables are removed": (
        "filter_removed",
        "LIMIT = 5\nlarge = df.x > LIMIT\nresult = df[large].head()\n",
        "result = df.head()\n",
    ),
    "a variable still in use is kept": (
        "filter_removed",
        'large = df.x > 5\nresult = df[large].query("@large")[["x"]]\nprint(large)\n',
        'large = df.x > 5\nresult = df.query("@large")[["x"]]\nprint(large)\n',
    ),
    "a column is not assigned to itself": (
        "key_padding",
        "result = df.assign(k=df['k'].str.strip())",
        "result = df.copy()",
    ),
    "a helper function": (
        "key_case_mismatch",
        "def clean(t):\n    t['k'] = t['k'].str.upper()\n    return t\n",
        "def clean(t):\n    return t\n",
    ),
    "the remaining operand loses its parentheses": (
        "filter_condition_dropped",
        "result = df[(df.a > 1) & (df.b < 2)]",
        "result = df[df.a > 1]",
    ),
    "a query string": (
        "boundary_off_by_one",
        "result = df.query('`net pay`>=@low')",
        "result = df.query('`net pay`>@low')",
    ),
    "CRLF line endings": (
        "fill_removed",
        "x = df\r\n# None is 0.\r\nx = x.fillna(0)\r\nresult = x\r\n",
        "x = df\r\nresult = x\r\n",
    ),
    "a fill value in a dict": (
        "fill_value_wrong",
        "result = df.fillna(value={'x': 0})",
        "result = df.fillna(value={'x': 999})",
    ),
}

EDGE_CASE_CODE = [
    "",
    "x = df.fillna(*a, **k).merge(*b).drop_duplicates(*c, **d).groupby(*e).shift(*f); y = np.where(*m)",
    "if a: df = df.dropna()\nelse:\n    df = df[df.x > 1]\nfor c in cs:\n    df[c] = df[c].str.strip()",
    "x = f'{df.x.abs() > 1} {a!r:>{w}} # no' 'b'\nmatch x:\n    case -1 | 1 + 2j | {'a': 1}: pass",
    "x = df.merge(t for t in u)\ny = abs(a if b else c) ** 2\nz = abs(w := 3)\nv = df[(m := df.a > 1) & (n := b)]",
    "x = df.\\\n  dropna() \\\n  .query('''a > 1''').query('a >' ' 1')",
    "df.query('a > > 1').groupby({'a': 1, 'b': 2}).query(\"a in ['x', 'y'] or not b\")",
    "x = (a or b).fillna(0)\ny = (yield_ - 1).abs()\nz = 1 .real * 100\nw = [*a, 1][0] if(a)and(b)else-1",
    "x = df.x.isin([*a, 'b']).map({**m, 'k': -1, 'j': 2}).isin(('a', 'b')).isin({'a', 'b'})",
    "merge(a, b); groupby(k).shift(); astype(int); abs(); round(2); where(a, b, c); cut(); concat(); average()",
    "x = x\nx = x.fillna(x)\nx = x[x]\nm = lambda: m\ny = x[m]",
    "x = a.tz_convert('../../x').tz_convert('No/Where').tz_convert('America/').rolling('9' * 9).fillna(1e999) > 1e999",
    "class A:\n    k: int = 2 * 100\n    async def f(self):\n        return await g(self.x).fillna(-1) - 1",
]
CORPUS = [
    *EDGE_CASE_CODE,
    *(original for _, original, _ in REWRITES.values()),
    *(code for case in CASES for code in (case.original, case.correct, case.incorrect)),
]
SEPARATORS = ["", "", " ", "\n", "\n    ", "  # é, (not) 'code\n  ", "\r\n\t"]


def check_all_rewrites_parse(source_code):
    """Check that every rewrite of `source_code` parses, and return the number of rewrites of each kind."""
    rewrite_counts = Counter()
    code = PythonCode(source_code)
    for kind in KINDS:
        for edits in filter(None, kind.find(code)):
            faulty = source_code
            limit = len(source_code)
            for edit in sorted(edits, reverse=True):
                assert edit.start <= edit.end <= limit, f"{kind.name} gave overlapping edits"
                faulty = faulty[: edit.start] + edit.text + faulty[edit.end :]
                limit = edit.start
            ast.parse(faulty, kind.name)
            rewrite_counts[kind.name] += 1
    return rewrite_counts


@pytest.mark.parametrize(("kind", "original", "faulty"), REWRITES.values(), ids=REWRITES)
def test_rewrite_preserves_code_style(kind, original, faulty):
    assert faulty in [fault.faulty_code for fault in find_faults(kind, "pandas", original, {"rows": None})]


@pytest.mark.parametrize(
    ("kind", "code"),
    [
        ("sign_flipped", "result = 'C' + df.a + df.b"),
        ("sign_flipped", "result = (df.b - df.a).dt.days"),
        ("sort_direction_flipped", "result = pd.merge_asof(df.sort_values('t'), b.sort_values('t'), on='t')"),
        ("fixed_offset_ignores_dst", "result = df.t.dt.tz_convert('Asia/Tokyo')"),
        ("key_padding", "# df.x.str.strip()\nresult = 'df.x.str.strip()'"),
    ],
)
def test_no_fault_is_found_that_always_raises_or_has_no_effect(kind, code):
    assert find_faults(kind, "pandas", code, {"rows": None}) == []


def test_every_rewrite_of_the_corpus_parses():
    rewrite_counts = sum(map(check_all_rewrites_parse, CORPUS), Counter())
    assert set(rewrite_counts) == {kind.name for kind in KINDS}
    assert rewrite_counts.total() >= 550


@st.composite
def draw_reformatted_code(draw):
    """Draw corpus code with added parentheses, line breaks and comments that leave its syntax tree unchanged."""
    source_code = draw(st.sampled_from(CORPUS))
    syntax_tree = ast.dump(ast.parse(source_code))
    for _ in range(draw(st.integers(1, 12))):
        code = PythonCode(source_code)
        nodes = [
            node
            for node_type in (ast.Call, ast.Name, ast.Constant, ast.BinOp, ast.List)
            for node in code.find_nodes(node_type)
        ]
        spans = [(code.get_start(node), code.get_end(node), "(", ")") for node in nodes]
        spans += [(match.start(), match.end(), "", "") for match in re.finditer(r"[.,()&|]", source_code)]
        start, end, opening, closing = draw(st.sampled_from(spans or [(0, 0, "", "")]))
        before = draw(st.sampled_from(SEPARATORS))
        after = draw(st.sampled_from(SEPARATORS))
        candidate = f"{source_code[:start]}{opening}{before}{source_code[start:end]}{after}{closing}{source_code[end:]}"
        try:
            source_code = candidate if ast.dump(ast.parse(candidate)) == syntax_tree else source_code
        except SyntaxError:
            continue
    return source_code


def test_every_rewrite_parses_in_any_layout():
    rewrite_counts = Counter()

    @settings(derandomize=True, max_examples=300, deadline=None, database=None)
    @given(draw_reformatted_code())
    def check_example(source_code):
        rewrite_counts.update(check_all_rewrites_parse(source_code))

    check_example()
    assert rewrite_counts.total() >= 300
