"""Renders steps as pandas code: stepwise assignment, one method chain, or one function for each rule."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pipeline_doctor.tasks.synthesis.algebra.expressions import Call, Column, Constant, Expression
from pipeline_doctor.tasks.synthesis.algebra.functions import CASE
from pipeline_doctor.tasks.synthesis.algebra.steps import (
    Aggregate,
    Deduplicate,
    Derive,
    Filter,
    Join,
    SortKey,
    Step,
    Union,
    Window,
    apply_to_schema,
)
from pipeline_doctor.tasks.synthesis.rendering.fragments import FRAME, LINE_WIDTH, Fragment, fill_template, indent_lines
from pipeline_doctor.tasks.synthesis.rendering.stage_spec import StageSpec, reserve_name

AGGREGATE_METHODS = {"count": "size", "count_distinct": "nunique"}
WINDOW_METHODS = {"running_sum": "cumsum()", "running_max": "cummax()"}


@dataclass(frozen=True)
class _Operation:
    """`assign` and `filter` hold an expression, `method` a method call, and `call` a function of the frame."""

    kind: Literal["assign", "filter", "method", "call"]
    text: str
    column: str = ""


def render_pandas(spec: StageSpec) -> str:
    return _PandasRenderer(spec).render()


class _PandasRenderer:
    def __init__(self, spec: StageSpec) -> None:
        self._spec = spec
        self._style = spec.style
        self._names = set(spec.schemas)
        self._preamble: list[str] = []

    def render(self) -> str:
        spec, style = self._spec, self._style
        start = spec.main_input if style.uses_table_names else "df"
        variable = start
        if style.uses_table_names and spec.variable not in self._names:
            variable = reserve_name(spec.variable, self._names)
        schema = apply_to_schema(spec.schemas[spec.main_input], (step for part in spec.sections for step in part.steps))
        temporary = [column for column in schema.values() if column.temporary]
        cleanup = f".drop(columns={_format_names(temporary)})" if temporary else ""
        sections = [(section.title, self._translate_steps(section.steps)) for section in spec.sections]
        if style.pandas_layout == "chain":
            lines = [start]
            for title, operations in sections:
                lines += [f"# {title}"] * style.writes_comments + [_format_link(item) for item in operations]
            body = f"result = (\n{indent_lines('\n'.join([*lines, cleanup]).rstrip())}\n)"
            return "\n\n".join([*self._preamble, body]) + "\n"
        if style.pandas_layout == "functions":
            names = [reserve_name(_to_identifier(title), self._names) for title, _ in sections]
            bodies = [f"{_format_statements(operations, variable)}\nreturn {variable}" for _, operations in sections]
            definitions = [
                f"def {name}({variable}):\n{indent_lines(body)}" for name, body in zip(names, bodies, strict=True)
            ]
            links = [start, *(f".pipe({name})" for name in names), cleanup]
            body = "".join(links)
            if len(body) > LINE_WIDTH:
                body = f"(\n{indent_lines('\n'.join(links).rstrip())}\n)"
            return "\n\n\n".join([*self._preamble, *definitions, f"result = {body}"]) + "\n"
        blocks = [f"{variable} = {start}.copy()"] * (variable != start) + self._preamble
        for title, operations in sections:
            blocks.append(f"# {title}\n" * style.writes_comments + _format_statements(operations, variable))
        separator = "\n\n" if style.writes_comments else "\n"
        *earlier, last = re.split(r"\n(?=\w)", blocks[-1])
        if last.startswith(f"{variable} = ") and not cleanup:
            blocks[-1] = "\n".join([*earlier, f"result{last.removeprefix(variable)}"])
        else:
            blocks.append(f"result = {variable}{cleanup}")
        return separator.join(blocks) + "\n"

    def _translate_steps(self, steps: Sequence[Step]) -> list[_Operation]:
        operations: list[_Operation] = []
        for operation in (item for step in steps for item in self._translate_step(step)):
            last_method = next((item for item in reversed(operations) if item.kind in ("method", "call")), None)
            if operation != last_method:  # Consecutive windows share one sort.
                operations.append(operation)
        return operations

    def _translate_step(self, step: Step) -> Iterator[_Operation]:
        match step:
            case Derive():
                yield _Operation("assign", self._render_value(step.expression), step.column.name)
            case Filter():
                yield _Operation("filter", self._render_expression(step.condition).text)
            case Deduplicate():
                keeps_last = bool(step.order) and all(key.descending for key in step.order)
                order = [SortKey(key.column) for key in step.order] if keeps_last else step.order
                keep = ', keep="last"' if keeps_last else ""
                yield _Operation("method", f"{_format_sort(order)}.drop_duplicates({_format_names(step.keys)}{keep})")
            case Window():
                if step.order and not step.function.endswith("rank"):
                    yield _Operation("method", _format_sort(step.order))
                yield _Operation("assign", _format_window(step), step.column.name)
            case Aggregate():
                yield from self._translate_aggregate(step)
            case Join():
                yield self._translate_join(step)
            case Union():
                yield _Operation("call", f"pd.concat([{FRAME}, {step.table}], ignore_index=True)")

    def _translate_aggregate(self, step: Aggregate) -> Iterator[_Operation]:
        arguments = []
        for measure in step.measures:
            argument = measure.argument or step.keys[0]
            if not isinstance(argument, Column):
                yield _Operation("assign", self._render_value(argument), measure.column.name)
                argument = measure.column
            method = AGGREGATE_METHODS.get(measure.function, measure.function)
            arguments.append(f'{measure.column.name}=("{argument.name}", "{method}")')
        grouping = _format_groupby(step.keys, ", as_index=False")
        yield _Operation("method", grouping + _format_call(".agg", arguments, LINE_WIDTH - 20 - len(grouping)))

    def _translate_join(self, step: Join) -> _Operation:
        right = step.table
        if step.steps:
            right = reserve_name(step.alias or f"{step.table}_lookup", self._names)
            statements = _format_statements(self._translate_steps(step.steps), right)
            if statements.startswith(f"{right} = "):
                first, newline, rest = statements.removeprefix(f"{right} = ").partition("\n")
                self._preamble.append(f"{right} = {re.sub(rf'(?<![\w"]){right}\b', step.table, first)}{newline}{rest}")
            else:
                self._preamble.append(f"{right} = {step.table}.copy()\n{statements}")
        names = [column.name for column in (*step.keys, *step.columns)]
        if as_of := step.as_of:
            arguments = [
                f'{FRAME}.assign(as_of=pd.to_datetime({FRAME}["{as_of.left_time.name}"])).sort_values("as_of")',
                f'{right}[{json.dumps(names)}].assign(as_of=pd.to_datetime({right}["{as_of.right_time.name}"]))'
                '.sort_values("as_of")',
                'on="as_of"',
                *([f"by={_format_names(step.keys)}"] if step.keys else []),
                *([] if as_of.inclusive else ["allow_exact_matches=False"]),
            ]
            return _Operation("call", _format_call("pd.merge_asof", arguments) + '.drop(columns="as_of")')
        if set(names) != apply_to_schema(self._spec.schemas[step.table], step.steps).keys():
            right += f"[{json.dumps(names)}]"
        if not step.keys:
            return _Operation("method", f'.merge({right}, how="cross")')
        arguments = [right, f"on={_format_names(step.keys)}", f'how="{"inner" if step.inner else "left"}"']
        return _Operation("method", _format_call(".merge", arguments, LINE_WIDTH - 20))

    def _render_value(self, expression: Expression) -> str:
        if isinstance(expression, Call) and expression.function is CASE:
            return self._render_case(expression, needs_series=False).text
        fragment = self._render_expression(expression)
        if expression.type == "boolean":
            return fill_template("{0:atom}.astype(int)", CASE, 0, [fragment]).text
        return fragment.text

    def _render_expression(self, expression: Expression) -> Fragment:
        match expression:
            case Column():
                return Fragment(f'{FRAME}["{expression.name}"]')
            case Constant():
                return Fragment(_format_constant(expression.value), constant=expression.value)
            case Call(function=function) if function is not CASE:
                template = function.pandas[self._style.template_index % len(function.pandas)]
                arguments = [self._render_expression(argument) for argument in expression.arguments]
                return fill_template(template, function, function.pandas_precedence, arguments)
        assert isinstance(expression, Call)
        return self._render_case(expression, needs_series=True)

    def _render_case(self, call: Call, *, needs_series: bool) -> Fragment:
        fragments = [self._render_expression(argument) for argument in call.arguments]
        texts = [fragment.text for fragment in fragments]
        is_numeric = call.type in ("number", "integer")
        if len(texts) == 3 and not isinstance(call.arguments[1], Constant) and texts[2] == "np.nan":
            return fill_template("{1:atom}.where({0})", CASE, 9, fragments)
        prefers_mask = needs_series or not is_numeric or self._style.template_index % 2
        if len(texts) == 3 and prefers_mask and not isinstance(call.arguments[2], Constant):
            return fill_template("{2:atom}.mask({0}, {1})", CASE, 9, fragments)
        texts = [text if is_numeric or text != "np.nan" else "None" for text in texts]
        if len(texts) == 3:
            text = _format_call("np.where", texts)
        else:
            lists = [f"[{', '.join(texts[start:-1:2])}]" for start in (0, 1)]
            text = _format_call("np.select", [*lists, f"default={texts[-1]}"])
        return Fragment(f"pd.Series({text}, index={FRAME}.index)" if needs_series else text)


def _to_identifier(title: str) -> str:
    return "_".join(word for word in re.findall(r"\w+", title.lower()) if word not in ("the", "a", "an", "s"))


def _format_statements(operations: Sequence[_Operation], variable: str) -> str:
    templates = {
        "assign": '{frame}["{column}"] = {text}',
        "filter": "{frame} = {frame}[{text}]",
        "method": "{frame} = {frame}{text}",
        "call": "{frame} = {text}",
    }
    lines = (templates[item.kind].format(frame=FRAME, column=item.column, text=item.text) for item in operations)
    return "\n".join(lines).replace(FRAME, variable)


def _format_link(operation: _Operation) -> str:
    function = f"lambda d: {operation.text.replace(FRAME, 'd')}"
    match operation.kind:
        case "assign":
            return f".assign({operation.column}={function if FRAME in operation.text else operation.text})"
        case "filter":
            return f".loc[{function}]"
        case "call":
            return f".pipe({function})"
    return operation.text


def _format_call(function: str, arguments: Sequence[str], width: int = LINE_WIDTH - 40) -> str:
    if len(text := ", ".join(arguments)) <= width:
        return f"{function}({text})"
    return f"{function}(\n{indent_lines(',\n'.join(arguments))},\n)"


def _format_constant(value: Any) -> str:
    return "np.nan" if value is None else json.dumps(value, ensure_ascii=False)


def _format_names(columns: Sequence[Column]) -> str:
    names = [column.name for column in columns]
    return json.dumps(names[0] if len(names) == 1 else names)


def _format_sort(order: Sequence[SortKey]) -> str:
    if not order:
        return ""
    ascending = [not key.descending for key in order]
    direction = "" if all(ascending) else f", ascending={ascending if any(ascending) else False}"
    return f".sort_values({_format_names([key.column for key in order])}{direction})"


def _format_groupby(keys: Sequence[Column], options: str = "") -> str:
    if not keys:
        return ""
    return f".groupby({_format_names(keys)}{options}{', dropna=False' if any(key.nullable for key in keys) else ''})"


def _format_window(step: Window) -> str:
    grouped = FRAME + _format_groupby(step.partition)
    if step.function == "row_number":
        return f"{grouped}.cumcount() + 1" if step.partition else f"np.arange(len({FRAME})) + 1"
    if step.function == "count" and not step.partition:
        return f"len({FRAME})"
    column = step.argument or (step.order[0].column if step.order else step.partition[0])
    series = f'{grouped}["{column.name}"]'
    match step.function:
        case "rank" | "dense_rank":
            direction = ", ascending=False" if step.order[0].descending else ""
            return f'{series}.rank(method="{"min" if step.function == "rank" else "dense"}"{direction}).astype(int)'
        case "lag" | "lead":
            offset = step.size if step.function == "lag" else -step.size
            return f"{series}.shift({'' if offset == 1 else offset})"
        case "running_sum" | "running_max":
            return f"{series}.{WINDOW_METHODS[step.function]}"
        case "rolling_sum" | "rolling_mean":
            rolling = f"rolling({step.size}, min_periods=1).{step.function.removeprefix('rolling_')}()"
            return f"{series}.transform(lambda values: values.{rolling})" if step.partition else f"{series}.{rolling}"
    if step.partition:
        return f'{series}.transform("{AGGREGATE_METHODS.get(step.function, step.function)}")'
    return f"{series}.iloc[0]" if step.function == "first" else f"{series}.{step.function}()"
