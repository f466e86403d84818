"""A naive reference implementation of table comparison."""

import math
import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from pipeline_doctor.graders.comparison import ABSOLUTE_TOLERANCE, MAX_TOLERANCE, RELATIVE_TOLERANCE

ISO_PATTERN = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d(:?\d\d)?)?)?")


def normalize_value(value):
    if value is None or value != value:
        return "null", None
    if isinstance(value, int | float | Decimal):
        return "number", value
    if isinstance(value, str) and ISO_PATTERN.fullmatch(value):
        try:
            return normalize_value(datetime.fromisoformat(value))
        except ValueError:
            return "text", value
    if isinstance(value, datetime):
        return "zoned" if value.tzinfo else "naive", value
    if isinstance(value, date):
        return "naive", datetime.combine(value, time())
    return "duration" if isinstance(value, timedelta) else "text", value


def are_values_equal(left, right):
    kind, left = normalize_value(left)
    right_kind, right = normalize_value(right)
    if kind != right_kind:
        return False
    if left == right:
        return True
    if kind != "number" or math.isinf(left) or math.isinf(right) or (left == int(left) and right == int(right)):
        return False
    left = float(left)
    right = float(right)
    tolerance = ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * max(abs(left), abs(right))
    return abs(left - right) <= min(tolerance, MAX_TOLERANCE)


def count_maximum_matching(actual, expected, names):
    actual_rows = actual.to_pylist()
    expected_rows = expected.to_pylist()
    matching = {}

    def augment_path(left, visited):
        for right_index, right in enumerate(expected_rows):
            if right_index not in visited and all(are_values_equal(left[name], right[name]) for name in names):
                visited.add(right_index)
                if right_index not in matching or augment_path(matching[right_index], visited):
                    matching[right_index] = left
                    return True
        return False

    return sum(augment_path(left, set()) for left in actual_rows)
