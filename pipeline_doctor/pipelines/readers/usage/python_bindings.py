"""Resolves the expressions of Python code to column names and string constants."""

import ast
from collections import defaultdict

import pandas as pd

from pipeline_doctor.pipelines.readers.usage.facts import ANY_COLUMN

type _Function = ast.FunctionDef | ast.Lambda

API_NAMES = {*dir(pd.Series), *dir(pd.DataFrame), *dir(str)}
MODULES = {"pd", "np", "pandas", "numpy", "math"}
NUMBER_PARSERS = {"to_numeric", "float", "int", "Decimal"}
DATE_PARSERS = {"to_datetime", "Timestamp", "DatetimeIndex", "PeriodIndex", "parse", "strptime"}
_CALLBACK_METHODS = {"map", "apply", "transform", "pipe", "agg", "applymap"}
_UNKNOWN_VALUE = ast.Name("<unknown>")
_COLUMN_LABELS = ast.Constant(None)


def get_identifier(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


class Bindings:
    """Resolves an expression to the columns whose unparsed values it may hold."""

    def __init__(self, nodes: list[ast.AST], frame_names: set[str]) -> None:
        self.frame_names = frame_names
        self.functions = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}
        self._values: defaultdict[str, list[ast.expr]] = defaultdict(list, {n: [_UNKNOWN_VALUE] for n in frame_names})
        self._called_functions: set[_Function] = set()
        for node in nodes:
            self._bind_node(node)
        for node in nodes:
            if isinstance(node, ast.FunctionDef | ast.Lambda) and node not in self._called_functions:
                self._bind_parameters(node, [])

    def _bind_node(self, node: ast.AST) -> None:
        match node:
            case ast.Assign(targets=[target, *_], value=value) | ast.NamedExpr(target=target, value=value):
                self._bind_target(target, value)
            case ast.AnnAssign(target=target, value=ast.expr() as value) | ast.AugAssign(target=target, value=value):
                self._bind_target(target, value)
            case ast.Call(func=ast.Attribute(value=target, attr="append" | "extend"), args=[value]):
                self._bind_target(target, value)
            case ast.For(target=target, iter=value) | ast.comprehension(target=target, iter=value):
                self._bind_target(target, value)
            case ast.keyword(arg="columns", value=value):
                self._bind_parameters(value, [_COLUMN_LABELS])
            case ast.Call(func=ast.Attribute(value=receiver, attr=name), args=[callback, *_]) if (
                name in _CALLBACK_METHODS
            ):
                self._bind_parameters(callback, [receiver])
            case ast.Call(func=function, args=arguments):
                self._bind_parameters(function, arguments)

    def _bind_target(self, target: ast.expr, value: ast.expr) -> None:
        for variable in target.elts if isinstance(target, ast.Tuple) else [target]:
            if isinstance(variable, ast.Name):
                self._values[variable.id].append(value)

    def _bind_parameters(self, node: ast.AST, arguments: list[ast.expr]) -> None:
        function = node if isinstance(node, ast.FunctionDef | ast.Lambda) else self.functions.get(get_identifier(node))
        if function is not None:
            self._called_functions.add(function)
            for index, parameter in enumerate(function.args.args):
                self._values[parameter.arg].append(arguments[index] if index < len(arguments) else _UNKNOWN_VALUE)

    def is_bound(self, node: ast.expr) -> bool:
        return not isinstance(node, ast.Name | ast.Attribute) or get_identifier(node) in {
            *self._values,
            *self.functions,
        }

    def find_dicts(self, node: ast.AST | None) -> list[ast.Dict]:
        values = self._values.get(node.id, []) if isinstance(node, ast.Name) else [node]
        return [value for value in values if isinstance(value, ast.Dict)]

    def find_strings(self, node: ast.AST | None) -> list[str]:
        """Return the string constants that `node` is, or that are its items or keys."""
        strings = []
        pending = [node]
        visited_names = set()
        for item in pending:
            match item:
                case ast.Constant(value=str(text)):
                    strings.append(text)
                case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items) | ast.Dict(keys=items):
                    pending += items
                case ast.Name(id=name) if name not in visited_names:
                    visited_names.add(name)
                    pending += self._values.get(name, [])
        return strings

    def find_columns(self, *nodes: ast.AST) -> set[str]:
        columns = set()
        pending = list(nodes)
        visited_names = set()
        for node in pending:
            match node:
                case ast.Subscript(slice=index) if names := self.find_strings(index):
                    columns.update(names)
                case ast.Attribute(attr="columns" | "dtypes" | "dt" | "shape"):
                    pass
                case ast.Call(func=ast.Attribute(attr="get"), args=[key, *_]) if names := self.find_strings(key):
                    columns.update(names)
                case ast.Call(func=function) if get_identifier(function) in {*NUMBER_PARSERS, *DATE_PARSERS, "len"}:
                    pass
                case ast.Call(func=function) if (name := get_identifier(function)) in self.functions:
                    if name not in visited_names:
                        visited_names.add(name)
                        statements = ast.walk(self.functions[name])
                        pending += [item.value for item in statements if isinstance(item, ast.Return) and item.value]
                case ast.Dict(values=items):
                    pending += items
                case ast.DictComp(value=value) | ast.Starred(value=value) | ast.SetComp(elt=value):
                    pending.append(value)
                case ast.Call(func=ast.Attribute(value=value)) if get_identifier(value) not in MODULES:
                    pending.append(value)
                case ast.Call(args=items) | ast.List(elts=items) | ast.Tuple(elts=items) | ast.BoolOp(values=items):
                    pending += items
                case ast.Attribute(attr=name) if name not in API_NAMES and name != "str":
                    columns.add(name)
                case ast.Attribute(value=value) | ast.Subscript(value=value) | ast.Lambda(body=value):
                    pending.append(value)
                case ast.ListComp(elt=value) | ast.GeneratorExp(elt=value):
                    pending.append(value)
                case ast.IfExp(body=body, orelse=alternative):
                    pending += [body, alternative]
                case ast.Name(id=name) if name not in visited_names:
                    visited_names.add(name)
                    pending += self._values.get(name, [])
                    if node is _UNKNOWN_VALUE:
                        columns.add(ANY_COLUMN)
        return columns
