"""Renders a stage's rules as code in one engine and one author's style."""

from collections.abc import Callable

from pipeline_doctor.tasks.synthesis.rendering.pandas_code import render_pandas
from pipeline_doctor.tasks.synthesis.rendering.sql_code import render_sql
from pipeline_doctor.tasks.synthesis.rendering.stage_spec import StageSpec

RENDERERS: dict[str, Callable[[StageSpec], str]] = {"pandas": render_pandas, "sql": render_sql}
