"""Collects the column usage of a pandas stage. The analysis ignores control flow and scopes, and runs no code."""

import ast
import re
from collections.abc import Iterable, Iterator

import pandas as pd

from pipeline_doctor.pipelines.readers.usage.facts import ANY_COLUMN, CodeFacts, Literal, Substring, Use
from pipeline_doctor.pipelines.readers.usage.python_bindings import (
    API_NAMES,
    DATE_PARSERS,
    MODULES,
    NUMBER_PARSERS,
    Bindings,
    get_identifier,
)

_STRING_METHODS = {name for name in dir(str) if not hasattr(pd.DataFrame, name) and name != "format"}
_TEXT_FUNCTIONS = {"sub", "subn", "match", "fullmatch", "search", "findall", "split", "atof", "atoi", "loads", "join"}
_ARITHMETIC_METHODS = {"sum", "mean", "median", "std", "var", "prod", "cumsum", "round", "abs", "mul", "div", "sub"}
_SORT_METHODS = {"sort_values", "nlargest", "nsmallest"}
_VALUE_METHODS = {"min", "max", "between", "clip", "rank", "quantile", "diff", "idxmin", "idxmax", "agg", "rolling"}


def analyze_python(sources: Iterable[str], input_names: Iterable[str]) -> CodeFacts:
    """Analyze a stage's code with its helper modules. Raise `SyntaxError` if one of `sources` cannot be parsed."""
    nodes = [node for source in sources for node in ast.walk(ast.parse(source))]
    analysis = _Analysis(nodes, {"df", *input_names})
    for node in nodes:
        analysis.record_node(node)
    return analysis.result


class _Analysis:
    def __init__(self, nodes: list[ast.AST], frame_names: set[str]) -> None:
        self.result = CodeFacts()
        self._bindings = Bindings(nodes, frame_names)
        self._find_columns = self._bindings.find_columns
        self._find_strings = self._bindings.find_strings
        self._parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}

    def record_node(self, node: ast.AST) -> None:
        add_facts = self.result.add_facts
        match node:
            case ast.Constant(value=str(text)):
                self.result.strings.add(text)
            case ast.Subscript(value=value, slice=ast.Slice(lower=lower, upper=upper)):
                if get_identifier(value) not in {"loc", "iloc", *self._bindings.frame_names}:
                    bounds = [bound.value if isinstance(bound, ast.Constant) else None for bound in (lower, upper)]
                    match (0 if lower is None else bounds[0], bounds[1]):
                        case (int(start), int(stop)):
                            add_facts(self._find_columns(value), Substring(start, stop))
                        case _:
                            add_facts(self._find_columns(value), Use.TEXT)
                else:
                    self._record_row_slice(lower, upper)
            case ast.Subscript(value=ast.Attribute(attr="iloc"), slice=ast.Tuple(elts=[ast.Slice() as rows, *_])):
                self._record_row_slice(rows.lower, rows.upper)
            case ast.Subscript(slice=index, ctx=ast.Load()):
                self._record_names(self._find_strings(index))
            case ast.Attribute(value=value, attr="dt"):
                add_facts(self._find_columns(value), Use.DATE_ACCESSOR, Use.VALUE)
            case ast.Attribute(value=value, attr="str"):
                parent = self._parents[node]
                is_slice = isinstance(parent, ast.Subscript) and isinstance(parent.slice, ast.Slice)
                if not is_slice and get_identifier(parent) != "startswith":
                    add_facts(self._find_columns(value), Use.TEXT)
            case ast.Attribute(value=ast.Name(id=variable), attr=name) if name not in API_NAMES:
                self._record_names([name] if variable in self._bindings.frame_names else [])
            case ast.Assign(targets=[ast.Subscript(slice=index)], value=value):
                for name in self._find_strings(index):
                    self._record_definition(name, value)
            case ast.Assign(targets=[ast.Attribute(attr="columns")], value=value):
                self._record_relabeling(value)
            case ast.Compare(left=left, ops=[operator, *_], comparators=[right, *_]):
                self._record_comparison(left, operator, right)
            case ast.BinOp(left=left, op=ast.Add(), right=right):
                is_text = any(map(self._find_strings, self._iterate_terms(node)))
                add_facts(self._find_columns(left, right), Use.TEXT if is_text else Use.VALUE)
            case ast.BinOp(left=left, op=operator, right=right) if not isinstance(operator, ast.BitAnd | ast.BitOr):
                add_facts(self._find_columns(left, right), Use.ARITHMETIC)
            case ast.FormattedValue(value=value, format_spec=None) if not self._is_printed(node):
                add_facts(self._find_columns(value), Use.TEXT)
            case ast.Call():
                self._record_function_call(node)
                if isinstance(node.func, ast.Attribute):
                    self._record_method_call(node, node.func.attr, self._find_columns(node.func.value))
                    self._record_table_method(node, node.func.attr)

    def _record_row_slice(self, lower: ast.expr | None, upper: ast.expr | None) -> None:
        if isinstance(lower, ast.Constant) and isinstance(lower.value, int) and lower.value:
            self.result.drops_first_rows = True
        match upper:
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(row_count))):
                self.result.dropped_last_row_count = max(self.result.dropped_last_row_count, row_count)

    def _iterate_terms(self, node: ast.expr) -> Iterator[ast.expr]:
        while isinstance(node, ast.BinOp):
            yield node.right
            node = node.left
        yield node

    def _is_printed(self, node: ast.AST) -> bool:
        call = self._parents.get(self._parents[node])
        return isinstance(call, ast.Call) and get_identifier(call.func) == "print"

    def _record_names(self, names: Iterable[str]) -> None:
        for name in names:
            self.result.read_names.add(name)
            if name.endswith(("_x", "_y")):  # The default suffixes of `merge`.
                self.result.add_alias([name[:-2]], name)

    def _record_definition(self, name: str, value: ast.expr) -> None:
        self.result.add_alias(self._find_columns(value), name)
        if not any(name in (get_identifier(node), getattr(node, "value", None)) for node in ast.walk(value)):
            self.result.created_names.add(name)

    def _record_relabeling(self, labels: ast.expr) -> None:
        for name in self._find_strings(labels):
            self.result.add_alias([ANY_COLUMN], name)
            self.result.created_names.add(name)

    def _record_comparison(self, left: ast.expr, operator: ast.cmpop, right: ast.expr) -> None:
        if isinstance(operator, ast.In | ast.NotIn) and isinstance(left, ast.Constant):
            if get_identifier(right) not in self._bindings.frame_names:
                self.result.add_facts(self._find_columns(right), Use.TEXT)
            return
        columns = self._find_columns(left, right)
        self.result.add_facts(columns, *map(Literal, [*self._find_strings(left), *self._find_strings(right)]))
        if self._find_columns(left) and self._find_columns(right):
            self.result.add_facts(columns, Use.COLUMN_MATCH)
        if isinstance(operator, ast.Lt | ast.LtE | ast.Gt | ast.GtE):
            has_number = isinstance(right, ast.Constant) and isinstance(right.value, int | float)
            self.result.add_facts(columns, Use.ARITHMETIC if has_number else Use.VALUE)

    def _record_function_call(self, call: ast.Call) -> None:
        name = get_identifier(call.func)
        keywords = {keyword.arg: keyword.value for keyword in call.keywords}
        if name in DATE_PARSERS:
            columns = self._find_columns(*call.args[:1])
            self.result.add_facts(columns, Use.DATE_PARSER)
            date_format = keywords.get("format") or (call.args[-1] if name == "strptime" and call.args else None)
            formats = self._find_strings(date_format)
            self.result.add_facts(columns, *map(Literal, formats))
            if "dayfirst" in keywords or "yearfirst" in keywords or (date_format and not formats):
                self.result.add_facts(columns, Use.TEXT)
        elif name in NUMBER_PARSERS:
            self.result.add_facts(self._find_columns(*call.args), Use.ARITHMETIC)
        elif isinstance(call.func, ast.Attribute) and get_identifier(call.func.value) in MODULES:
            if name in ("isna", "notna", "isnull", "notnull"):
                self.result.add_facts(self._find_columns(*call.args), Use.NULL_TEST)
            elif name not in ("where", "select", "concat", "merge", "DataFrame", "Series"):
                self.result.add_facts(self._find_columns(*call.args), Use.VALUE)
        elif name in _TEXT_FUNCTIONS:
            is_series_method = name == "join" or (name == "sub" and len(call.args) < 2)
            if not is_series_method or self._find_strings(getattr(call.func, "value", None)):
                self.result.add_facts(self._find_columns(*call.args), Use.TEXT)

    def _record_method_call(self, call: ast.Call, name: str, columns: set[str]) -> None:
        """Record a method of a Series or a string, whose receiver holds `columns`."""
        add_facts = self.result.add_facts
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        strings = [text for argument in arguments for text in self._find_strings(argument)]
        if name in ("isin", "eq", "ne", "between", "map", "startswith"):
            add_facts(columns, *map(Literal, strings))
            if name == "startswith":
                add_facts(columns, Use.PATTERN_MATCH)
            elif other_columns := self._find_columns(*(item for item in arguments if not isinstance(item, ast.Lambda))):
                add_facts(columns | other_columns, Use.COLUMN_MATCH)
        elif name in _STRING_METHODS or name in ("contains", "match", "fullmatch") or (name == "replace" and strings):
            add_facts(columns, Use.TEXT, *map(Literal, strings))
        if name in ("map", "apply", "applymap") and call.args and not self._bindings.is_bound(call.args[0]):
            callback = get_identifier(call.args[0])
            is_date_parser = callback in DATE_PARSERS and not call.keywords
            add_facts(
                columns,
                Use.ARITHMETIC if callback in NUMBER_PARSERS else Use.DATE_PARSER if is_date_parser else Use.TEXT,
            )
        if name == "astype" and call.args:
            dtype = ast.unparse(call.args[0]).lower()
            targets = self._find_strings(call.args[0]) if isinstance(call.args[0], ast.Dict) else columns
            if "datetime" in dtype or re.search(r"\b(float|int)", dtype):
                add_facts(targets, Use.DATE_PARSER if "datetime" in dtype else Use.ARITHMETIC)
        if name in _ARITHMETIC_METHODS or (name in ("agg", "transform") and _ARITHMETIC_METHODS.intersection(strings)):
            add_facts(columns, Use.ARITHMETIC)
        if name in _VALUE_METHODS | _SORT_METHODS:
            add_facts(columns, Use.VALUE)
        if name in ("isna", "notna", "isnull", "notnull", "dropna"):
            add_facts(strings if name == "dropna" and strings else columns, Use.NULL_TEST)

    def _record_table_method(self, call: ast.Call, name: str) -> None:
        """Record a method of a DataFrame, whose arguments name columns."""
        result = self.result
        keywords = {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
        strings = {key: self._find_strings(value) for key, value in keywords.items()}
        positional_strings = [text for argument in call.args for text in self._find_strings(argument)]
        if name in {"groupby", *_SORT_METHODS}:
            names = [*positional_strings, *strings.get("by", []), *strings.get("columns", [])]
            self._record_names(names)
            result.add_facts(names, *([Use.VALUE] if name in _SORT_METHODS else []))
        elif name in ("merge", "merge_asof", "join", "set_index"):
            key_names = [*strings.get("on", []), *positional_strings]
            result.add_facts(key_names, Use.JOIN_KEY)
            result.shared_keys.update(strings.get("on", []))
            self._record_names([*key_names, *strings.get("left_on", []), *strings.get("right_on", [])])
            if name == "merge" and not any(strings.get(key) for key in ("on", "left_on", "right_on")):
                result.add_facts([ANY_COLUMN], Use.COLUMN_MATCH)
            for left_name, right_name in zip(strings.get("left_on", []), strings.get("right_on", []), strict=False):
                result.add_join(left_name, right_name)
        elif name in ("dropna", "drop_duplicates", "duplicated", "drop"):
            self._record_names([*strings.get("subset", []), *strings.get("columns", []), *positional_strings])
        elif name == "head" and call.args:
            self._record_row_slice(None, call.args[0])
        elif name == "assign":
            for column, value in keywords.items():
                self._record_definition(column, value)
        elif name == "rename":
            for mapping in self._bindings.find_dicts(keywords.get("columns") or next(iter(call.args), None)):
                for key, value in zip(mapping.keys, mapping.values, strict=True):
                    self._record_names(self._find_strings(key))
                    for new_name in self._find_strings(value):
                        result.add_alias(self._find_strings(key), new_name)
                        result.created_names.add(new_name)
        elif name == "set_axis" and call.args:
            self._record_relabeling(call.args[0])
        elif name == "melt":
            result.add_alias(
                strings.get("value_vars") or [ANY_COLUMN], next(iter(strings.get("value_name", [])), "value")
            )
        elif name == "pivot_table":
            result.add_facts(strings.get("values", []), Use.VALUE)
            self._record_names(text for key in ("values", "index", "columns") for text in strings.get(key, []))
        elif name in ("query", "eval"):
            for expression in positional_strings:
                names = re.findall(r"[^\W\d]\w*", expression)
                result.add_facts(names, Use.TEXT if ".str" in expression else Use.VALUE)
                result.add_facts(names, *(Literal(text) for _, text in re.findall(r"""(["'])(.*?)\1""", expression)))
        elif name == "agg":
            pairs = [(alias, texts[:1], texts[1:]) for alias, texts in strings.items()]
            for mapping in self._bindings.find_dicts(next(iter(call.args), None)):
                pairs += [
                    ("", self._find_strings(key), self._find_strings(value))
                    for key, value in zip(mapping.keys, mapping.values, strict=True)
                ]
            for alias, names, functions in pairs:
                self._record_names(names if functions else [])
                result.add_alias(names, alias)
                result.created_names.update({alias}.difference(names))
                if _ARITHMETIC_METHODS.intersection(functions):
                    result.add_facts(names, Use.ARITHMETIC)
                elif _VALUE_METHODS.intersection(functions):
                    result.add_facts(names, Use.VALUE)
