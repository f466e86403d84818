"""Runs steps on frames, many times faster than the rendered code. It exists to try rivals."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra import grouping
from pipeline_doctor.tasks.synthesis.algebra.expressions import TIME_TYPES, Call, Column, Constant, Expression
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame, TextPool, concatenate_frames, count_rows, parse_time
from pipeline_doctor.tasks.synthesis.algebra.functions import CONVERT_ZONE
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
)

type FrameLookup = Callable[[str], Frame]


class Interpreter:
    """Results are memoised by the identity of their input arrays, so a rival recomputes only what it changes."""

    def __init__(self, texts: TextPool) -> None:
        self._texts = texts
        self._results: dict[Hashable, tuple[Any, Sequence[Any]]] = {}
        self.is_recording = True
        """Set to False once the baseline has run, so that the results of rivals are not retained."""

    def run_steps(self, frame: Frame, steps: Iterable[Step], get_frame: FrameLookup) -> Frame:
        with np.errstate(all="ignore"):
            for step in steps:
                frame = self._run_step(frame, step, get_frame)
        return frame

    def _run_step(self, frame: Frame, step: Step, get_frame: FrameLookup) -> Frame:
        match step:
            case Derive():
                return frame | {step.column.name: self._evaluate_column(frame, step.expression)}
            case Filter():
                mask = self._evaluate(frame, step.condition)
                return self._take(frame, self._memoize("filter", np.flatnonzero, mask))
            case Deduplicate():
                groups = self._group(frame, step.keys)
                order = self._sort(frame, groups, step.order)
                return self._take(frame, self._memoize("first", grouping.find_first_rows, groups, order))
            case Window():
                return frame | {step.column.name: self._compute_window(frame, step)}
            case Aggregate():
                return self._aggregate(frame, step)
            case Join():
                return self._join(frame, self.run_steps(get_frame(step.table), step.steps, get_frame), step)
            case Union():
                other = get_frame(step.table)
                return self._memoize(
                    step, lambda *_: concatenate_frames(frame, other), *frame.values(), *other.values()
                )

    def _memoize[T](self, key: Hashable, compute: Callable[..., T], *arrays: Any) -> T:
        identity = (key, *map(id, arrays))
        if entry := self._results.get(identity):
            return entry[0]
        result = compute(*arrays)
        if self.is_recording:
            self._results[identity] = (result, arrays)  # Holding the arrays keeps their ids unique.
        return result

    def _evaluate(self, frame: Frame, expression: Expression) -> Any:
        match expression:
            case Column():
                return frame[expression.name]
            case Constant():
                return self._memoize(expression, lambda: self._encode_constant(expression))
            case Call():
                arguments = [self._evaluate(frame, argument) for argument in expression.arguments]
                return self._memoize(expression, lambda *_: self._call(expression, arguments), *arguments)

    def _encode_constant(self, constant: Constant) -> Any:
        if isinstance(constant.value, tuple):
            return self._texts.encode_all(constant.value)
        if isinstance(constant.value, str):
            return parse_time(constant.value) if constant.type in TIME_TYPES else self._texts.encode(constant.value)
        return np.nan if constant.value is None else float(constant.value)

    def _call(self, call: Call, arguments: list[Any]) -> Any:
        function = call.function
        if not function.takes_text and function is not CONVERT_ZONE:
            return function.evaluate(*arguments)
        values = [argument.value for argument in call.arguments if isinstance(argument, Constant)]
        if function is CONVERT_ZONE:
            return function.evaluate(arguments[0], *values)
        results = self._texts.map_text(arguments[0], lambda text: function.evaluate(text, *values))
        return results == 1 if call.type == "boolean" else results

    def _evaluate_column(self, frame: Frame, expression: Expression) -> np.ndarray:
        values = self._evaluate(frame, expression)
        if np.ndim(values) == 0:
            return np.full(count_rows(frame), values)
        return values if values.dtype == float else self._memoize("float", lambda mask: mask.astype(float), values)

    def _take(self, frame: Frame, rows: np.ndarray) -> Frame:
        return {name: self._memoize("take", np.ndarray.take, values, rows) for name, values in frame.items()}

    def _group(self, frame: Frame, keys: Sequence[Column]) -> np.ndarray:
        row_count = count_rows(frame)
        arrays = [frame[key.name] for key in keys]
        return self._memoize(("group", row_count), lambda *_: grouping.encode_groups(arrays, row_count), *arrays)

    def _sort(self, frame: Frame, groups: np.ndarray, order: Sequence[SortKey]) -> np.ndarray:
        def sort_rows(*_: np.ndarray) -> np.ndarray:
            arrays = []
            for key in reversed(order):
                values = frame[key.column.name]
                values = self._texts.rank_text(values) if key.column.type == "text" else values
                arrays.append(-values if key.descending else values)
            return np.lexsort([*arrays, groups])

        directions = tuple(key.descending for key in order)
        return self._memoize(("sort", directions), sort_rows, groups, *(frame[key.column.name] for key in order))

    def _compute_window(self, frame: Frame, step: Window) -> np.ndarray:
        groups = self._group(frame, step.partition)
        order = self._sort(frame, groups, step.order) if step.order else None
        column = step.argument or (step.order[0].column if step.order else None)
        values = frame[column.name] if column else groups

        def compute(*_: Any) -> np.ndarray:
            if order is None:
                return grouping.aggregate_groups(step.function, groups, values)[groups]  # type: ignore[arg-type]
            result = np.empty(len(groups))
            result[order] = grouping.compute_ordered_window(step.function, groups[order], values[order], step.size)
            return result

        return self._memoize(step, compute, groups, order, values)

    def _aggregate(self, frame: Frame, step: Aggregate) -> Frame:
        groups = self._group(frame, step.keys)
        first_rows = self._memoize("first", grouping.find_first_rows, groups, self._sort(frame, groups, ()))
        result = self._take({key.name: frame[key.name] for key in step.keys}, first_rows)
        for measure in step.measures:
            values = self._evaluate_column(frame, measure.argument) if measure.argument else groups
            result[measure.column.name] = self._memoize(
                "aggregate", grouping.aggregate_groups, measure.function, groups, values
            )
        return result

    def _join(self, left: Frame, right: Frame, step: Join) -> Frame:
        left_count, right_count = count_rows(left), count_rows(right)
        keys = [frame[key.name] for key in step.keys for frame in (left, right)]
        times = [left[step.as_of.left_time.name], right[step.as_of.right_time.name]] if step.as_of else []

        def match(*_: np.ndarray) -> tuple[np.ndarray | None, np.ndarray]:
            stacked = [np.concatenate(pair) for pair in zip(keys[::2], keys[1::2], strict=True)]
            left_groups, right_groups = np.split(
                grouping.encode_groups(stacked, left_count + right_count), [left_count]
            )
            if step.as_of:
                inclusive = step.as_of.inclusive
                return None, grouping.match_rows_as_of(
                    left_groups, times[0], right_groups, times[1], inclusive=inclusive
                )
            left_rows, right_rows = grouping.match_rows(left_groups, right_groups, inner=step.inner)
            return None if np.array_equal(left_rows, np.arange(left_count)) else left_rows, right_rows

        left_rows, right_rows = self._memoize((step, left_count, right_count), match, *keys, *times)
        result = dict(left) if left_rows is None else self._take(left, left_rows)
        for column in step.columns:
            result[column.name] = self._memoize(
                "join", lambda values, rows: np.append(values, np.nan)[rows], right[column.name], right_rows
            )
        return result
