"""Code generation and analysis for pandas stages."""

import keyword
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from pipeline_doctor.engines.base import Dialect

_STRING = r"""["']([^"'\n]{1,100})["']"""
_STRING_OR_LIST = r"""(\[[^\]]{1,500}\]|["'][^"'\n]{1,100}["'])"""
_MERGE_ON = re.compile(rf"\b(?:on|by) ?= ?{_STRING_OR_LIST}")
_MERGE_SIDES = re.compile(
    rf"\b(?:left|right)_on ?= ?{_STRING_OR_LIST}[^()]{{0,200}}?\b(?:left|right)_on ?= ?{_STRING_OR_LIST}"
)
_RENAME = re.compile(rf"{_STRING} ?: ?{_STRING}")
_RESEED_CODE = "np.random.seed(1)\nfrom random import seed as _seed\n_seed(1)\n"


class PandasDialect(Dialect):
    language = "python"
    comment_prefix = "#"
    pass_through_code = "result = df\n"
    # A `__future__` import must stay the first statement.
    random_seed_substitutions = ((r"(?ms)\A(?:.*^from __future__ [^\n]*\n|(?=.))", rf"\g<0>{_RESEED_CODE}"),)

    def build_preview(self, table_name: str, row_count: int) -> str:
        return f"result = {table_name}.head({row_count})"

    def build_constant_table(self, column_names: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
        tuples = ",".join(f"({','.join(map(_format_literal, row))},)" for row in rows)
        return f"result = pd.DataFrame([{tuples}], columns={list(column_names)!r})"

    def limit_rows(self, code: str, row_count: int) -> str:
        return _reassign_result(code, f"result.head({row_count})")

    def duplicate_rows(self, code: str) -> str:
        return _reassign_result(code, "pd.concat([result, result])")

    def drop_null_rows(self, code: str, column_names: Sequence[str]) -> str:
        return _reassign_result(code, "result.dropna()")

    def fill_nulls_with_zero(self, code: str, column_names: Sequence[str]) -> str:
        return _reassign_result(code, 'result.fillna(dict.fromkeys(result.select_dtypes("number"), 0))')

    def suppress_errors(self, code: str) -> str:
        return f"try:\n{textwrap.indent(code, '    ')}\nexcept Exception:\n    result = df\n"

    def is_reserved_name(self, table_name: str) -> bool:
        return keyword.iskeyword(table_name)

    def find_column_pairs(self, code: str) -> Iterator[tuple[str, str]]:
        code = code.lower()
        yield from _RENAME.findall(code)
        for keys in _MERGE_ON.findall(code):
            yield from ((name, name) for name in re.findall(_STRING, keys))
        for left_keys, right_keys in _MERGE_SIDES.findall(code):
            yield from zip(re.findall(_STRING, left_keys), re.findall(_STRING, right_keys), strict=False)


def _reassign_result(code: str, expression: str) -> str:
    return f"{code}\nresult = {expression}\n"


def _format_literal(value: object) -> str:
    return repr(value if value is None or isinstance(value, int | float) else str(value))
