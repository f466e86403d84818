"""Table operations that select rows. Each preserves row order."""

from typing import Annotated, Literal

from pydantic import Field, FiniteFloat

from pipeline_doctor.env.actions.fields import MAX_LIST_LENGTH, Name, NameList, Scalar
from pipeline_doctor.env.actions.operation import TableOperation
from pipeline_doctor.env.actions.table_schema import TableSchema
from pipeline_doctor.errors import ActionError

COMPARISON_OPERATORS = {"eq": "==", "ne": "!=", "gt": ">", "lt": "<", "gte": ">=", "lte": "<="}


class DropDuplicates(TableOperation):
    """Removes duplicate rows."""

    action_type: Literal["drop_duplicates"] = "drop_duplicates"
    subset: NameList | None = Field(None, description="The columns that identify a row. The default is all of them.")
    keep: Literal["first", "last"] = Field("first", description="Which duplicate to keep: first (the default) or last.")

    def generate_code(self, table: TableSchema) -> list[str]:
        table.require_columns(*self.subset or ())
        return [f"result = df.drop_duplicates(subset={self.subset!r}, keep={self.keep!r})"]


class FilterRows(TableOperation):
    """Keeps the rows that meet a condition. A null satisfies only isnull and ne."""

    action_type: Literal["filter_rows"] = "filter_rows"
    column: Name = Field(description="The column to test.")
    operator: Literal["eq", "ne", "gt", "lt", "gte", "lte", "notnull", "isnull", "isin", "strip_eq"] = Field(
        description="eq, ne, gt, lt, gte, lte, notnull, isnull, isin, or strip_eq (equal after trimming whitespace)."
    )
    value: Scalar | Annotated[list[Scalar], Field(max_length=MAX_LIST_LENGTH)] | None = Field(
        None, description="What to compare with: a list for isin, nothing for notnull and isnull."
    )

    def generate_code(self, table: TableSchema) -> list[str]:
        return [f"result = df[{self._format_condition(table)}]"]

    def get_error_hint(self) -> str:
        return f"Check that `value` suits the column. {super().get_error_hint()}"

    def _format_condition(self, table: TableSchema) -> str:
        column = table.format_comparable_column(self.column)
        operator = self.operator
        value = self.value
        is_null_test = operator.endswith("null")
        if (value is None) != is_null_test or isinstance(value, list) != (operator == "isin"):
            expected = "no value" if is_null_test else "a list" if operator == "isin" else "one value"
            raise ActionError(f"The operator {operator} takes {expected} as `value`.")
        if value is None:
            return f"{column}.{operator}()"
        items = value if isinstance(value, list) else [value]
        is_numeric = table.get_kind(self.column) == "text" and not any(isinstance(item, str | bool) for item in items)
        if isinstance(value, list) and value and is_numeric:
            return f"{table.format_numeric_column(self.column)}.isin({value!r})"
        if isinstance(value, list):
            return f"{column}.isin([{', '.join(table.format_literal(self.column, item) for item in value)}])"
        if operator == "strip_eq":
            return f"{column}.astype('str').str.strip() == {str(value).strip()!r}"
        if is_numeric:
            condition = f"{table.format_numeric_column(self.column)} {COMPARISON_OPERATORS[operator]} {value!r}"
        else:
            condition = f"{column} {COMPARISON_OPERATORS[operator]} {table.format_literal(self.column, value)}"
        return f"({condition}) | {column}.isna()" if operator == "ne" else condition


class FilterOutliers(TableOperation):
    """Drops, clips or flags numbers that lie outside bounds. Nulls, and numbers on a bound, are not outliers."""

    action_type: Literal["filter_outliers"] = "filter_outliers"
    column: Name = Field(description="A column of numbers.")
    method: Literal["bounds", "iqr"] = Field(
        description="bounds: from `lower` to `upper`. iqr: up to `threshold` interquartile ranges beyond the quartiles."
    )
    lower: FiniteFloat | None = Field(None, description="For bounds: the minimum value allowed.")
    upper: FiniteFloat | None = Field(None, description="For bounds: the maximum value allowed.")
    threshold: FiniteFloat = Field(1.5, ge=0, description="For iqr. The default is 1.5.")
    treatment: Literal["drop", "clip", "flag"] = Field(
        "drop", description="drop the row (the default), clip to the bound, or flag in a new column <column>_outlier."
    )

    def generate_code(self, table: TableSchema) -> list[str]:
        lines = [f"values = {table.format_numeric_column(self.column)}.astype('float64')", *self._generate_bounds()]
        if self.treatment == "clip":
            return [*lines, f"{table.format_column(self.column)} = values.clip(lower, upper)"]
        lines.append("outside = (values < lower) | (values > upper)")
        if self.treatment == "flag":
            return [*lines, f"{table.format_new_column(f'{self.column}_outlier')} = outside"]
        return [*lines, "result = df[~outside]"]

    def _generate_bounds(self) -> list[str]:
        if (self.lower is None and self.upper is None) != (self.method == "iqr"):
            raise ActionError("The method bounds takes `lower`, `upper` or both; iqr takes neither.")
        if self.method == "iqr":
            return [
                "q1, q3 = values.quantile([0.25, 0.75])",
                f"lower, upper = q1 - {self.threshold!r} * (q3 - q1), q3 + {self.threshold!r} * (q3 - q1)",
            ]
        if self.lower is not None and self.upper is not None and self.lower > self.upper:
            raise ActionError("`lower` is above `upper`.")
        lower = "-np.inf" if self.lower is None else self.lower
        upper = "np.inf" if self.upper is None else self.upper
        return [f"lower, upper = {lower}, {upper}"]
