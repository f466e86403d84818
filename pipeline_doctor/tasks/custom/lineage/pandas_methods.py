"""The effect of pandas operations on column lineage. An operation that is not listed has an unknown result."""

import ast
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from pipeline_doctor.tasks.custom.lineage.model import (
    NO_ORIGINS,
    Lineage,
    Origins,
    find_column,
    get_origins,
    merge_tables,
)
from pipeline_doctor.tasks.custom.lineage.pandas_values import Frame, Series, list_strings

type Keywords = dict[str, object]

SCHEMA_PRESERVING_METHODS = {
    *("astype", "bfill", "convert_dtypes", "copy", "drop_duplicates", "dropna", "explode", "ffill", "fillna", "head"),
    *("infer_objects", "nlargest", "nsmallest", "query", "replace", "round", "sample", "sort_index", "sort_values"),
    "tail",
}
COLUMN_LIST_METHODS = {
    *("drop_duplicates", "dropna", "duplicated", "explode", "melt", "nlargest", "nsmallest", "pivot", "pivot_table"),
    *("sort_values", "value_counts"),
}
COLUMN_LIST_KEYWORDS = ("by", "column", "columns", "id_vars", "index", "subset", "value_vars", "values")
KEY_PRESERVING_METHODS = {
    *("astype", "casefold", "copy", "drop_duplicates", "dropna", "fillna", "first", "last", "lower", "lstrip", "max"),
    *("min", "rstrip", "strip", "title", "to_list", "to_numpy", "tolist", "unique", "upper", "zfill"),
}
"""Series methods whose result still matches the same keys in another table."""


class PandasMethods:
    """Applies pandas operations to abstract values, and records the reads and joins in `lineage`."""

    def __init__(self, stage_id: str, lineage: Lineage) -> None:
        self._stage_id = stage_id
        self._lineage = lineage

    def read_column(self, frame: Frame, name: str) -> Series:
        origins = get_origins(frame.columns, name)
        self._lineage.read_columns |= origins
        return Series(name, origins, frame)

    def select_columns(self, frame: Frame, key: object) -> Frame | Series:
        """Return `frame[key]`. A key that is neither a string nor a list selects rows."""
        if isinstance(key, str):
            return self.read_column(frame, key)
        if not isinstance(key, list):
            return frame.copy()
        return Frame(frame.index_columns | self._read_columns(frame, key), frame.index, frame.is_grouped)

    def call_frame_method(self, frame: Frame, method: str, arguments: list[object], keywords: Keywords) -> object:
        result = self._compute_frame_result(frame, method, arguments, keywords)
        if keywords.get("inplace") is True:
            updated = result if isinstance(result, Frame) else Frame()
            frame.columns = updated.columns
            frame.index = updated.index
        return result

    def call_series_method(self, series: Series, method: str, arguments: list[object], keywords: Keywords) -> object:
        match method, arguments:
            case "isin", [Series() as other]:
                self._lineage.record_join(self._stage_id, series.origins, other.origins)
            case "map", [Series() as other]:
                self._record_joins([series.origins], other.frame.index_origins)
                return Series(series.name, other.origins, series.frame)
            case "to_dict", _:
                return series
            case "rename", [str(name)]:
                return Series(name, series.origins, series.frame)
            case "reset_index" | "to_frame", _:
                (name, *_) = (*list_strings([keywords.get("name"), *arguments]), series.name)
                frame = Frame(series.frame.index_columns | {name: series.origins}, series.frame.index)
                return frame if method == "to_frame" else Frame(frame.columns)
            case "agg" | "aggregate", _ if series.frame.is_grouped and not list_strings(arguments):
                return Frame(series.frame.index_columns, series.frame.index)
        return Series(series.name, series.origins if method in KEY_PRESERVING_METHODS else NO_ORIGINS, series.frame)

    def call_function(self, name: str, arguments: list[object], keywords: Keywords) -> object:
        """Return the result of a pandas or built-in function."""
        match name, arguments:
            case "merge" | "merge_asof", _:
                if name == "merge_asof":  # Only `by` is matched for equality, so only it links the frames.
                    keywords = keywords | {
                        "on": keywords.get("by"),
                        "left_on": keywords.get("left_by"),
                        "right_on": keywords.get("right_by"),
                    }
                left, *remaining = [keywords["left"], *arguments] if "left" in keywords else [*arguments, None]
                return self._merge_frames(left, remaining, keywords)
            case "concat", [list(items), *_]:
                return Frame(merge_tables(item.columns for item in items if isinstance(item, Frame)))
            case "to_datetime" | "to_numeric" | "set" | "list", [Series() as series, *_]:
                return series
            case "list" | "tuple", [list(items)]:
                return items
            case "zip", [Series() as keys, Series() as values]:
                return Series(values.name, values.origins, Frame({keys.name: keys.origins}, (keys.name,)))
            case "dict", [Series() as mapping]:
                return mapping
            case "NamedAgg", _:
                return [keywords.get("column"), *arguments]
        return None

    def _compute_frame_result(self, frame: Frame, method: str, arguments: list[object], keywords: Keywords) -> object:
        first = arguments[0] if arguments else None
        if method in COLUMN_LIST_METHODS:
            for value in (*arguments, *map(keywords.get, COLUMN_LIST_KEYWORDS)):
                self._read_columns(frame, value)
        if method in ("query", "eval") and isinstance(first, str):
            self._read_columns(frame, _find_expression_names(first))
        if method in SCHEMA_PRESERVING_METHODS:
            return Frame(dict(frame.columns), () if frame.is_grouped else frame.index)
        targets_columns = keywords.get("axis") in (1, "columns")
        match method:
            case "merge":
                return self._merge_frames(frame, arguments, keywords)
            case "join":
                keys = keywords.get("on", arguments[1] if len(arguments) > 1 else None)
                suffixes = [keywords.get("lsuffix", ""), keywords.get("rsuffix", "")]
                options = {"left_on": keys, "left_index": keys is None, "right_index": True, "suffixes": suffixes}
                return self._merge_frames(frame, [keywords.get("other", first)], options)
            case "rename":
                return _rename_columns(frame, keywords.get("columns", first if targets_columns else {}))
            case "drop":
                names = list_strings(keywords.get("columns", first if targets_columns else None))
                return Frame({name: value for name, value in frame.columns.items() if name not in names}, frame.index)
            case "groupby" | "set_index":
                keys = keywords.get("by", keywords.get("keys", first))
                key_columns = self._read_columns(frame, keys)
                return Frame(frame.columns | key_columns, tuple(key_columns), is_grouped=method == "groupby")
            case "reindex" | "filter" | "get" if not frame.is_grouped:
                key = keywords.get(
                    "columns", keywords.get("items", first if method != "reindex" or targets_columns else None)
                )
                return self.select_columns(frame, key) if isinstance(key, str | list) else None
            case "pivot" | "pivot_table":
                key_columns = self._read_columns(frame, keywords.get("index"))
                return Frame(key_columns, tuple(key_columns))
            # A row is indexed by column name, as the frame is.
            case "iterrows":
                return [[None, frame.copy()]]
            case "itertuples":
                return [frame.copy()]
            case "to_dict" if keywords.get("orient", first) == "records":
                return [frame.copy()]
            case "reset_index":
                return Frame(dict(frame.columns))
            case "agg" | "aggregate":
                self._read_columns(frame, list(first) if isinstance(first, dict) else [])
                for aggregation in keywords.values():
                    self._read_columns(frame, list_strings(aggregation)[:1] if isinstance(aggregation, list) else [])
            case "first" | "last" | "min" | "max" if frame.is_grouped:
                return Frame(dict(frame.columns), frame.index)
            case "size" if frame.is_grouped:
                return Series("size", NO_ORIGINS, frame)
        return Frame(frame.index_columns, frame.index) if frame.is_grouped else None

    def _read_columns(self, frame: Frame, names: object) -> dict[str, Origins]:
        return {name: self.read_column(frame, name).origins for name in list_strings(names)}

    def _merge_frames(self, left_value: object, arguments: Sequence[object], keywords: Keywords) -> Frame:
        keywords = dict(zip(("right", "how", "on", "left_on", "right_on"), arguments, strict=False)) | keywords
        left = _convert_to_frame(left_value)
        right = _convert_to_frame(keywords.get("right"))
        shared_names = [name for name in left.columns if name in right.columns]
        key_names = list_strings(keywords.get("on"))
        if keywords.keys().isdisjoint({"on", "left_on", "left_index"}) and keywords.get("how") != "cross":
            key_names = shared_names

        def read_keys(frame: Frame, side: str) -> list[Origins]:
            if keywords.get(f"{side}_index") is True:
                return frame.index_origins
            names = key_names + list_strings(keywords.get(f"{side}_on"))
            return [self.read_column(frame, name).origins for name in names]

        self._record_joins(read_keys(left, "left"), read_keys(right, "right"))
        paired_names = zip(list_strings(keywords.get("left_on")), list_strings(keywords.get("right_on")), strict=False)
        unsuffixed_names = {
            *key_names,
            *left.index,
            *right.index,
            *(name for name, other in paired_names if name == other),
        }
        suffixes = keywords.get("suffixes")
        columns: dict[str, Origins] = {}
        for frame, suffix in zip((left, right), suffixes if isinstance(suffixes, list) else ("_x", "_y"), strict=False):
            for name, origins in frame.columns.items():
                has_suffix = name in shared_names and name not in unsuffixed_names
                columns.setdefault(f"{name}{suffix or ''}" if has_suffix else name, origins)
        return Frame(columns, left.index)

    def _record_joins(self, left_keys: Sequence[Origins], right_keys: Sequence[Origins]) -> None:
        for left, right in zip(left_keys or [NO_ORIGINS], right_keys or [NO_ORIGINS], strict=False):
            self._lineage.record_join(self._stage_id, left, right)


def _convert_to_frame(value: object) -> Frame:
    if isinstance(value, Series):
        return Frame(value.frame.index_columns | {value.name: value.origins}, value.frame.index)
    return value if isinstance(value, Frame) else Frame()


def _rename_columns(frame: Frame, mapping: object) -> Frame:
    """A function as `mapping` keeps the names, so a column is still found if only its letter case has changed."""
    if not isinstance(mapping, dict):
        return frame.copy()
    new_names = {find_column(frame.columns, old): new for old, new in mapping.items()}
    renamed = ((new_names.get(name, name), origins) for name, origins in frame.columns.items())
    return Frame({name: origins for name, origins in renamed if isinstance(name, str)}, frame.index)


def _find_expression_names(expression: str) -> list[str]:
    """Return the column names in an argument of `DataFrame.query` or `DataFrame.eval`."""
    names = re.findall(r"`([^`]*)`", expression)
    nodes: Iterable[ast.AST] = ()
    with suppress(SyntaxError, ValueError):
        nodes = ast.walk(ast.parse(re.sub(r"`[^`]*`|@\w+", "None", expression).strip()))
    return names + [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)]
