"""A dialog with an enlarged result table and a chart of one of its columns."""

import math

import altair as alt
import streamlit as st

from pipeline_doctor.demo.views.action_result import render_rows
from pipeline_doctor.demo.widgets import show_view
from pipeline_doctor.schemas import TablePreview

CHART_HEIGHT = 220


def _is_finite_number(cell: str) -> bool:
    try:
        return math.isfinite(float(cell))
    except ValueError:
        return False


def build_column_chart(table: TablePreview, column_index: int) -> alt.Chart:
    """Plot a numeric column by row, labelled with the first column. For any other column, plot its value counts."""
    rows = [row for row in table.rows if row[column_index] != "NaN"]
    if rows and all(_is_finite_number(row[column_index]) for row in rows):
        values = [
            {"label": f"{number}. {row[0]}", "value": float(row[column_index])} for number, row in enumerate(rows, 1)
        ]
        y = alt.Y("value:Q", title="Value")
    else:
        values = [{"label": row[column_index]} for row in table.rows]
        y = alt.Y("count():Q", title="Rows", axis=alt.Axis(tickMinStep=1))
    x = alt.X("label:N", title=None, sort=None, axis=alt.Axis(labelAngle=-30))
    return alt.Chart({"values": values}, height=CHART_HEIGHT).mark_bar().encode(x=x, y=y)


def _clear_result_parameter() -> None:
    st.query_params.pop("result", None)


@st.dialog("Result", width="large", on_dismiss=_clear_result_parameter)
def show_table_dialog(table: TablePreview) -> None:
    show_view(render_rows(table), "enlarged-table")
    if table.columns:
        column_index = st.selectbox(
            f"Chart a column of these {len(table.rows):,} rows, out of {table.row_count:,}",
            range(len(table.columns)),
            index=len(table.columns) - 1,
            format_func=table.columns.__getitem__,
        )
        st.altair_chart(build_column_chart(table, column_index), width="stretch")
