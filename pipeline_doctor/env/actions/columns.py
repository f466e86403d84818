"""Table operations that modify or add a column."""

import re
from typing import Annotated, Literal

from pydantic import Field

from pipeline_doctor.env.actions.date_format import ABSOLUTE_DATE_PATTERN, convert_to_strftime
from pipeline_doctor.env.actions.fields import MAX_LIST_LENGTH, Name, NameList, Scalar, Text, parse_number
from pipeline_doctor.env.actions.operation import TableOperation
from pipeline_doctor.env.actions.table_schema import TableSchema
from pipeline_doctor.errors import ActionError

DAY_FORMATS = ("%m/%d/%Y", "%d-%m-%Y", "%b %d %Y", "%d %b %Y", "%d.%m.%Y", "%B %d, %Y")
DEFAULT_DATE_FORMATS = ["ISO8601", *(day + time for time in ("", " %H:%M:%S", " %H:%M") for day in DAY_FORMATS)]
BOOLEAN_BY_TEXT = {
    **dict.fromkeys(["true", "yes", "1", "1.0"], True),
    **dict.fromkeys(["false", "no", "0", "0.0"], False),
}
ARITHMETIC_OPERATORS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/"}
NARROW_INTEGER_PATTERN = re.compile(r"u?int(8|16|32)", re.IGNORECASE)


class CastType(TableOperation):
    """Converts a column to another type. Nulls stay null, and blank text becomes null."""

    action_type: Literal["cast_type"] = "cast_type"
    column: Name = Field(description="The column to convert.")
    target_type: Literal["int64", "float64", "str", "bool", "datetime", "int", "float", "object"] = Field(
        description="int64, float64, str, bool or datetime."
    )
    strip_chars: Text = Field("", description='Characters to remove first, at any position, such as "$,".')
    date_formats: NameList | None = Field(
        None,
        description="For datetime: formats like output_format, tried in order. The default reads ISO 8601, "
        'MM/DD/YYYY, DD-MM-YYYY, DD.MM.YYYY and month names ("Jan 15 2024", "15 Jan 2024"), with or without a time. '
        "A time with an offset becomes UTC.",
    )
    output_format: Name | None = Field(
        None, description='For datetime: output the dates as text in this format, such as "YYYY-MM-DD" or "%Y-%m-%d".'
    )
    errors: Literal["raise", "coerce"] = Field(
        "raise", description="For a value that does not convert: raise (the default), or coerce it to null."
    )

    def generate_code(self, table: TableSchema) -> list[str]:
        column = table.format_column(self.column)
        kind = table.get_kind(self.column)
        if self.target_type != "datetime" and (self.date_formats or self.output_format):
            raise ActionError("date_formats and output_format require target_type datetime.")
        removals = "".join(f".str.replace({character!r}, '')" for character in dict.fromkeys(self.strip_chars))
        text = f"{column}.astype('str'){removals}"
        if self.target_type in ("str", "object"):
            return [f"{column} = {text}"]
        parses_text = (
            bool(self.strip_chars)
            or self.target_type == "bool"
            or kind == "text"
            or (kind == "datetime") != (self.target_type == "datetime")
        )
        lines = [f"values = {text}.str.strip().replace('', None)" if parses_text else f"values = {column}"]
        lines += self._generate_conversion() if parses_text or kind != "datetime" else ["converted = values"]
        if self.errors == "raise":
            lines += [
                "failed = values[converted.isna() & values.notna()]",
                "if len(failed):",
                "    raise ValueError(f'{len(failed)} values do not convert, such as {failed.head(3).tolist()}')",
            ]
        if self.output_format:
            output_format = convert_to_strftime("output_format", self.output_format)
            return [*lines, f"{column} = converted.dt.strftime({output_format!r})"]
        if self.target_type.startswith("int"):
            return [*lines, f"{column} = converted.astype('Int64' if converted.hasnans else 'int64')"]
        return [*lines, f"{column} = converted"]

    def get_error_hint(self) -> str:
        if self.target_type == "datetime":
            hint = 'Set `date_formats` to the formats that they are in, such as ["DD/MM/YYYY"]'
        elif self.target_type == "bool":
            hint = "Map them to true or false with normalize_values"
        else:
            hint = 'Set `strip_chars` to the characters to remove, such as "$,"'
            if self.target_type.startswith("int"):
                hint += ", or `target_type` to float64 for fractions"
        return f'{hint}. With `errors` "coerce" they become null instead.'

    def _generate_conversion(self) -> list[str]:
        """Return lines that convert `values` to `converted`, with null for a value that does not convert."""
        if self.target_type == "bool":
            return [f"converted = values.str.lower().map({BOOLEAN_BY_TEXT!r}).astype('boolean')"]
        if self.target_type.startswith("float"):
            return ["converted = pd.to_numeric(values, errors='coerce').astype('float64')"]
        if self.target_type.startswith("int"):
            return [
                "converted = pd.to_numeric(values, errors='coerce', dtype_backend='numpy_nullable')",
                "largest_exact = 2**53 - 1 if converted.dtype.kind == 'f' else 2**63 - 1",
                "converted = converted.where((converted % 1 == 0) & (converted.abs() <= largest_exact))",
            ]
        date_formats = [
            date_format if date_format in ("ISO8601", "mixed") else convert_to_strftime("date_formats", date_format)
            for date_format in self.date_formats or DEFAULT_DATE_FORMATS
        ]
        absolute_date_filter = [
            "    if layout == 'mixed':",
            f"        pending = pending & spellings.str.match({ABSOLUTE_DATE_PATTERN!r})",
        ]
        return [
            "codes, spellings = pd.factorize(values.mask(values.isin(['now', 'today'])))  # pandas reads the clock",
            "dates = pd.Series(pd.NaT, index=range(len(spellings)), dtype='datetime64[us]')",
            f"for layout in {date_formats!r}:",
            "    pending = dates.isna().to_numpy()",
            *(absolute_date_filter if "mixed" in date_formats else []),
            "    if pending.any():",
            "        parsed = pd.to_datetime(spellings[pending], format=layout, errors='coerce', utc=True)",
            "        dates[pending] = parsed.tz_localize(None).as_unit('us').to_numpy()",
            "converted = dates.reindex(codes).set_axis(df.index)",
        ]


class FillNulls(TableOperation):
    """Fills a column's nulls. A mean, median or mode is computed separately for each batch."""

    action_type: Literal["fill_nulls"] = "fill_nulls"
    column: Name = Field(description="The column to fill.")
    strategy: Literal["constant", "mean", "median", "mode", "forward", "ffill"] = Field(
        "constant", description="constant (the default), mean, median, mode (the smallest, on a tie) or forward."
    )
    value: Scalar | None = Field(None, description="The value, for the constant strategy.")

    def generate_code(self, table: TableSchema) -> list[str]:
        column = table.format_column(self.column)
        if (self.value is None) == (self.strategy == "constant"):
            raise ActionError("Give either `value`, or a `strategy` other than constant.")
        if self.strategy in ("forward", "ffill"):
            return [f"{column} = {column}.ffill()"]
        if self.value is not None:
            lines = [
                f"values = {table.format_comparable_column(self.column)}",
                f"fill = {table.format_literal(self.column, self.value)}",
            ]
        else:
            is_mode = self.strategy == "mode"
            lines = [
                f"values = {column if is_mode else table.format_numeric_column(self.column)}",
                "if len(values) and values.isna().all():",
                f"    raise ValueError('the column has no values to take a {self.strategy} of')",
                "fill = values.mode().min()" if is_mode else f"fill = values.{self.strategy}()",
            ]
        if table.dtypes[self.column].startswith(("Int", "UInt", "boolean")):
            lines += ["if values.hasnans and fill % 1:", "    values = values.astype('float64')"]
        return [*lines, f"{column} = values.fillna(fill)"]

    def get_error_hint(self) -> str:
        if self.value is not None:
            return "Give a `value` that suits the column's type."
        return f"{super().get_error_hint()} Or fill it with a `value`."


class RenameColumn(TableOperation):
    """Renames a column."""

    action_type: Literal["rename_column"] = "rename_column"
    old_name: Name = Field(description="The current column name.")
    new_name: Name = Field(description="A name that the table does not have yet.")

    def generate_code(self, table: TableSchema) -> list[str]:
        table.require_columns(self.old_name)
        table.format_new_column(self.new_name)
        renames = {self.old_name: self.new_name}
        return [f"result = df.rename(columns={renames!r})"]


class NormalizeValues(TableOperation):
    """Rewrites the values of a text column. Nulls stay null."""

    action_type: Literal["normalize_values"] = "normalize_values"
    column: Name = Field(description="A text column.")
    method: Literal["lower", "upper", "title", "trim", "map", "pattern"] = Field(
        description="lower, upper or title for letter case; trim for outer whitespace; map; or pattern."
    )
    mapping: Annotated[dict[Text, Text | None], Field(min_length=1, max_length=MAX_LIST_LENGTH)] | None = Field(
        None, description="For map: complete old value to new value. Other values are unchanged."
    )
    pattern: Text | None = Field(None, description="For pattern: a regular expression. Every match is replaced.")
    replacement: Text = Field("", description=r"For pattern: what replaces a match. \1 is its first group.")

    def generate_code(self, table: TableSchema) -> list[str]:
        column = table.format_column(self.column)
        text = table.format_comparable_column(self.column)
        if table.get_kind(self.column) != "text":
            raise ActionError(f"{self.column!r} is {table.dtypes[self.column]}, not text.")
        if (self.mapping is None) == (self.method == "map") or (self.pattern is None) == (self.method == "pattern"):
            raise ActionError(
                "Method map requires `mapping`, method pattern requires `pattern`, and other methods take neither."
            )
        if self.method == "map":
            return [
                f"mapping = {self.mapping!r}",
                f"{column} = {text}.mask({text}.isin(mapping), {text}.map(mapping))",
            ]
        if self.method == "pattern":
            return [f"{column} = {text}.str.replace({self.pattern!r}, {self.replacement!r}, regex=True)"]
        return [f"{column} = {text}.str.{'strip' if self.method == 'trim' else self.method}()"]

    def get_error_hint(self) -> str:
        if self.method == "pattern":
            return (
                "`pattern` is a regular expression, so put a backslash before a literal ( [ . * + ? or $. "
                "`replacement` can refer only to groups that it has."
            )
        return "Make the column text first, with cast_type."


class AddDerivedColumn(TableOperation):
    """Adds a column computed from another."""

    action_type: Literal["add_derived_column"] = "add_derived_column"
    column: Name = Field(description="The new column.")
    source_column: Name = Field(description="The input column.")
    transform: Literal[
        "year", "month", "day", "weekday", "length", "abs", "copy", "add", "subtract", "multiply", "divide"
    ] = Field(
        description="year, month, day or weekday (Monday is 0) of a datetime or ISO text; length of text; abs; copy; "
        "or add, subtract, multiply or divide (null for a zero divisor)."
    )
    other_column: Name | None = Field(None, description="For arithmetic: the column on the right.")
    value: Scalar | None = Field(None, description="For arithmetic: a number on the right, instead of a column.")

    def generate_code(self, table: TableSchema) -> list[str]:
        target = table.format_new_column(self.column)
        source = table.format_column(self.source_column)
        kind = table.get_kind(self.source_column)
        operand_count = (self.other_column is not None) + (self.value is not None)
        if operand_count != (1 if self.transform in ARITHMETIC_OPERATORS else 0):
            raise ActionError("Arithmetic takes one of `other_column` and `value`; other transforms take neither.")
        if self.transform == "divide":
            return [
                f"{target} = {table.format_numeric_column(self.source_column)} / {self._format_right_operand(table)}"
            ]
        if self.transform in ARITHMETIC_OPERATORS or self.transform == "abs":
            return [*self._generate_checked_arithmetic(table), f"{target} = values"]
        if self.transform == "copy":
            return [f"{target} = {source}"]
        if self.transform == "length":
            if kind != "text":
                raise ActionError(f"{self.source_column!r} is not text. Convert it with cast_type first.")
            return [f"{target} = {table.format_comparable_column(self.source_column)}.str.len()"]
        if kind not in ("text", "datetime"):
            raise ActionError(f"{self.source_column!r} does not contain dates.")
        clock_check = [
            f"if {source}.isin(['now', 'today']).any():  # pandas reads the clock",
            "    raise ValueError('now and today are not ISO 8601 dates')",
        ]
        return [
            *(clock_check if kind == "text" else []),
            f"{target} = pd.to_datetime({source}, format='ISO8601').dt.{self.transform}",
        ]

    def get_error_hint(self) -> str:
        return "First convert the columns that it reads with cast_type, setting `strip_chars` or `date_formats`."

    def _generate_checked_arithmetic(self, table: TableSchema) -> list[str]:
        """Return lines that compute `values`, and raise if integer arithmetic wraps around.

        A wrapped result is off by a multiple of 2**bits, which far exceeds the rounding error of the float64 result.
        """
        operation = ".abs()"
        if self.transform != "abs":
            operation = f" {ARITHMETIC_OPERATORS[self.transform]} {self._format_right_operand(table)}"
        left = table.format_numeric_column(self.source_column)
        if NARROW_INTEGER_PATTERN.match(table.dtypes[self.source_column]):
            left += ".astype('Int64')"
        return [
            f"left = {left}",
            f"values = left{operation}",
            "if values.dtype.kind in 'iu':",
            f"    estimate = left.astype('float64'){operation}",
            "    if ((values - estimate).abs() > 2 ** (8 * values.dtype.itemsize - 2)).any():",
            "        raise OverflowError(f'the result overflows {values.dtype}; use float64 for larger numbers')",
        ]

    def _format_right_operand(self, table: TableSchema) -> str:
        is_division = self.transform == "divide"
        if self.other_column is not None:
            operand = table.format_numeric_column(self.other_column)
            return f"{operand}.replace(0, np.nan)" if is_division else operand
        number = None if self.value is None else parse_number(self.value)
        if number is None or (is_division and not number):
            raise ActionError(f"Cannot {self.transform} with the value {self.value!r}.")
        return repr(number)
