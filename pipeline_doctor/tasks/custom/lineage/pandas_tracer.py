"""Column lineage of a pandas stage, by abstract interpretation of its syntax tree. The code is never run."""

import ast
from collections.abc import Mapping

from pipeline_doctor.engines.policy import CodeRejectedError
from pipeline_doctor.engines.python_program import parse_program
from pipeline_doctor.engines.registry import get_engine
from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.tasks.custom.lineage.model import NO_ORIGINS, Lineage, TableOrigins
from pipeline_doctor.tasks.custom.lineage.pandas_methods import Keywords, PandasMethods
from pipeline_doctor.tasks.custom.lineage.pandas_values import Frame, Function, HelperModule, Series, list_strings

type Variables = dict[str, object]

MAX_EVALUATED_NODES = 100_000
MAX_LITERAL_LENGTH = 10_000
RETURN_VARIABLE = "return"
"""Holds a function's result. It is a keyword, so it cannot collide with a variable in the code."""


class _BudgetExceededError(Exception):
    """Loops or calls expanded to more than `MAX_EVALUATED_NODES` nodes."""


def trace_pandas_stage(stage: Stage, lineage: Lineage) -> TableOrigins | None:
    """Add the reads and joins of `stage` to `lineage`. Return its output, or None if that is not known."""
    variables: Variables = {name: Frame(dict(lineage.tables[name])) for name in stage.inputs}
    if default_name := get_engine(stage.engine).default_input_name:
        variables.setdefault(default_name, variables[stage.inputs[0]])
    interpreter = _Interpreter(PandasMethods(stage.id, lineage), stage.modules)
    try:
        interpreter.evaluate_node(ast.parse(stage.code), variables)
        result = variables.get("result")
        if result is None and isinstance(function := variables.get(_find_entry_point(stage)), Function):
            inputs = {name: variables[name] for name in stage.inputs}
            result = interpreter.call_function(function, [], _bind_inputs(function.definition.args, inputs))
    except SyntaxError, ValueError, RecursionError, CodeRejectedError, _BudgetExceededError:
        return None
    return result.columns if isinstance(result, Frame) else None


def _find_entry_point(stage: Stage) -> str:
    return parse_program(stage.code, stage.modules).entry_point or ""


def _bind_inputs(parameters: ast.arguments, inputs: Variables) -> Keywords:
    """Bind each input to the parameter of its name, and the others in order, as the pandas executor does."""
    names = [parameter.arg for parameter in (*parameters.posonlyargs, *parameters.args, *parameters.kwonlyargs)]
    unmatched_inputs = (value for name, value in inputs.items() if name not in names)
    matched = {name: inputs[name] for name in names if name in inputs}
    return matched | dict(zip((name for name in names if name not in inputs), unmatched_inputs, strict=False))


class _Interpreter:
    """Evaluates every branch of a condition in turn, and unrolls loops over literal lists."""

    def __init__(self, methods: PandasMethods, module_code: Mapping[str, str]) -> None:
        self._module_code = module_code
        self._modules: dict[str, HelperModule] = {}
        self._methods = methods
        self._node_count = 0

    def evaluate_node(self, node: ast.AST, variables: Variables) -> object:
        self._node_count += 1
        if self._node_count > MAX_EVALUATED_NODES:
            raise _BudgetExceededError
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name):
                return variables.get(name)
            case ast.List(items) | ast.Tuple(items):
                return self._evaluate_items(items, variables)
            case ast.Dict(keys, values):
                pairs = (
                    (key and self.evaluate_node(key, variables), self.evaluate_node(value, variables))
                    for key, value in zip(keys, values, strict=True)
                )
                return {key: value for key, value in pairs if isinstance(key, str)}
            case ast.BinOp(left, ast.Add(), right):
                return _concatenate_literals(self.evaluate_node(left, variables), self.evaluate_node(right, variables))
            case ast.Attribute(value, name):
                return self._get_attribute(self.evaluate_node(value, variables), name)
            case ast.Subscript(value, key):
                return self._get_item(value, self.evaluate_node(key, variables), variables)
            case ast.ListComp(element, [generator]) | ast.GeneratorExp(element, [generator]) if not generator.ifs:
                return self._evaluate_loop(generator.target, generator.iter, [element], dict(variables))
            case ast.Call():
                return self._evaluate_call(node, variables)
            case ast.Lambda():
                return Function(node, variables)
            case ast.FunctionDef(name):
                variables[name] = Function(node, variables)
            case ast.Return(ast.expr() as value):
                variables[RETURN_VARIABLE] = self.evaluate_node(value, variables)
            case ast.Assign(targets, value):
                assigned = self.evaluate_node(value, variables)
                for target in targets:
                    self._assign_target(target, assigned, variables)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._assign_target(target, self.evaluate_node(value, variables), variables)
            case ast.For(target, iterable, body):
                self._evaluate_loop(target, iterable, body, variables)
            case ast.Import(aliases):
                variables.update({alias.asname or alias.name: self._import_module(alias.name) for alias in aliases})
            case ast.ImportFrom(str(module_name), aliases):
                module = self._import_module(module_name)
                for alias in aliases:
                    submodule = self._import_module(f"{module_name}.{alias.name}")
                    variables[alias.asname or alias.name] = submodule or self._get_attribute(module, alias.name)
            case ast.Delete() | ast.ClassDef():
                pass
            case _:
                for child in ast.iter_child_nodes(node):
                    self.evaluate_node(child, variables)
        return None

    def _import_module(self, name: str) -> HelperModule | None:
        path = name.replace(".", "/")
        code = self._module_code.get(f"{path}.py", self._module_code.get(f"{path}/__init__.py"))
        if code is not None and name not in self._modules:
            self._modules[name] = HelperModule({})
            self.evaluate_node(ast.parse(code), self._modules[name].variables)
        return self._modules.get(name)

    def _evaluate_loop(
        self, target: ast.expr, iterable: ast.expr, body: list[ast.expr] | list[ast.stmt], variables: Variables
    ) -> list[object] | None:
        """Return the values of `body` for every item of `iterable`, or None if the items are not known."""
        items = self.evaluate_node(iterable, variables)
        values = []
        for item in items if isinstance(items, list) else [None]:
            self._assign_target(target, item, variables)
            values += self._evaluate_items(body, variables)
        return values if isinstance(items, list) else None

    def _evaluate_items(self, nodes: list[ast.expr] | list[ast.stmt], variables: Variables) -> list[object]:
        items: list[object] = []
        for node in nodes:
            value = self.evaluate_node(node.value if isinstance(node, ast.Starred) else node, variables)
            items += value if isinstance(node, ast.Starred) and isinstance(value, list) else [value]
        return items[:MAX_LITERAL_LENGTH]

    def _get_attribute(self, owner: object, name: str) -> object:
        if isinstance(owner, HelperModule):
            return owner.variables.get(name)
        if isinstance(owner, Series):
            return owner if name in ("str", "values") else Series(owner.name, NO_ORIGINS, owner.frame)
        if isinstance(owner, Frame) and name in owner.columns and name not in ("columns", "index", "size", "values"):
            return self._methods.read_column(owner, name)
        return None

    def _get_item(self, owner_node: ast.expr, key: object, variables: Variables) -> object:
        if isinstance(owner_node, ast.Attribute) and owner_node.attr == "loc":
            owner = self.evaluate_node(owner_node.value, variables)
            row_key, key = key if isinstance(key, list) and len(key) == 2 else (key, None)
            self._resolve_callable(row_key, owner)
        else:
            owner = self.evaluate_node(owner_node, variables)
            key = self._resolve_callable(key, owner)
        if isinstance(owner, Frame):
            return self._methods.select_columns(owner, key)
        return owner.get(key) if isinstance(owner, dict) and isinstance(key, str) else None

    def _assign_target(self, target: ast.expr, value: object, variables: Variables) -> None:
        match target:
            case ast.Name(name):
                variables[name] = value
            case ast.Tuple(targets) | ast.List(targets):
                values = value if isinstance(value, list) and len(value) == len(targets) else [None] * len(targets)
                for element, element_value in zip(targets, values, strict=True):
                    self._assign_target(element, element_value, variables)
            case ast.Subscript(ast.Attribute(owner, "loc"), ast.Tuple([ast.Slice(), key])) | ast.Subscript(owner, key):
                names = list_strings(self.evaluate_node(key, variables))
                if isinstance(frame := self.evaluate_node(owner, variables), Frame):
                    for name in names:
                        _set_column(frame, name, value)
            case ast.Attribute(owner, "columns") if isinstance(value, list):
                if isinstance(frame := self.evaluate_node(owner, variables), Frame):
                    names = list_strings(value)
                    # The positions are known only if the traced columns are all of the columns.
                    is_complete = len(names) == len(frame.columns)
                    frame.columns = dict(zip(names, frame.columns.values(), strict=True)) if is_complete else {}

    def _evaluate_call(self, call: ast.Call, variables: Variables) -> object:
        owner = self.evaluate_node(call.func.value if isinstance(call.func, ast.Attribute) else call.func, variables)
        arguments = self._evaluate_items(call.args, variables)
        keywords: Keywords = {}
        for keyword in call.keywords:
            value = self.evaluate_node(keyword.value, variables)
            keywords |= {keyword.arg: value} if keyword.arg else value if isinstance(value, dict) else {}
        if isinstance(owner, HelperModule) and isinstance(call.func, ast.Attribute):
            owner = self._get_attribute(owner, call.func.attr)
        match owner, call.func:
            case Function(), _:
                return self.call_function(owner, arguments, keywords)
            case Frame(), ast.Attribute(attr="assign"):
                frame = owner.copy()
                for name, value in keywords.items():
                    _set_column(frame, name, self._resolve_callable(value, frame))
                return frame
            case Frame(), ast.Attribute(attr="pipe" | "apply" as method) if arguments:
                function, *remaining = arguments
                if not isinstance(function, Function):
                    return None
                # A row and a group are indexed by column name, as the frame is.
                result = self.call_function(function, [owner, *remaining], keywords)
                return result if method == "pipe" or isinstance(result, Series) else None
            case Frame(), ast.Attribute(attr=method):
                return self._methods.call_frame_method(owner, method, arguments, keywords)
            case Series(), ast.Attribute(attr=method):
                return self._methods.call_series_method(owner, method, arguments, keywords)
            case None, ast.Attribute(attr=name) | ast.Name(id=name):
                return self._methods.call_function(name, arguments, keywords)
        return None

    def _resolve_callable(self, value: object, frame: object) -> object:
        return self.call_function(value, [frame], {}) if isinstance(value, Function) else value

    def call_function(self, function: Function, arguments: list[object], keywords: Keywords) -> object:
        definition = function.definition
        names = [parameter.arg for parameter in (*definition.args.posonlyargs, *definition.args.args)]
        defaults = self._evaluate_items(definition.args.defaults, function.variables)
        variables = function.variables | dict.fromkeys([*names, RETURN_VARIABLE])
        variables.update(zip(reversed(names), reversed(defaults), strict=False))
        variables.update(zip(names, arguments, strict=False), **keywords)
        if isinstance(definition, ast.Lambda):
            return self.evaluate_node(definition.body, variables)
        self._evaluate_items(definition.body, variables)
        return variables[RETURN_VARIABLE]


def _set_column(frame: Frame, name: str, value: object) -> None:
    frame.columns[name] = value.origins if isinstance(value, Series) else NO_ORIGINS


def _concatenate_literals(left: object, right: object) -> object:
    if isinstance(left, str) and isinstance(right, str):
        return (left + right)[:MAX_LITERAL_LENGTH]
    if isinstance(left, list) and isinstance(right, list):
        return (left + right)[:MAX_LITERAL_LENGTH]
    return None
