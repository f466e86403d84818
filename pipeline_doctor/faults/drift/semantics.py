"""Drift in the meaning of a field. Each value is valid, so it is detectable only from other rows or columns.

Every kind here requires a cut-over: the same sender's earlier rows do not have the relation between values that its
later rows have.
"""

from collections.abc import Iterator
from functools import partial
from random import Random

import numpy as np
import pandas as pd

from pipeline_doctor.faults.drift.columns import ColumnProfile
from pipeline_doctor.faults.drift.feed import Feed, format_list, format_literal
from pipeline_doctor.faults.drift.notices import GENERIC_CAVEATS
from pipeline_doctor.faults.drift.targets import DriftTarget, find_targets
from pipeline_doctor.faults.registry import Drift, fault

MIN_EVIDENCE_ROWS = 20
ADDITIVE_WORDS = "amount revenue cost spend charges freight minutes quantity qty units kwh kg"


def _has_detectable_running_total(entity: str, target: DriftTarget) -> bool:
    """Return whether enough rows share an `entity` for a non-decreasing total to be significant."""
    if not target.scope.cut_over or (target.feed.sender_columns and not target.scope.sender):
        return False  # A total across senders also increases within each sender, so its grouping is ambiguous.
    affected_rows = target.feed.frame[target.affected_mask]
    tie_count = affected_rows.duplicated([entity, target.scope.cut_over.column]).sum()
    # The totals order tied rows. Dates can tie in any batch, so the visible batch must contain ties.
    has_date_resolution = target.feed.event_time_column is not None and target.feed.event_time_column.role == "date"
    return bool(
        affected_rows.duplicated(entity).sum() - tie_count >= MIN_EVIDENCE_ROWS
        and (tie_count >= 3 or not (tie_count or has_date_resolution))
    )


def _accumulate_values(
    name: str, entity: str, time_column: str, decimals: int, frame: pd.DataFrame, mask: np.ndarray
) -> pd.DataFrame:
    totals = frame[mask].sort_values(time_column, kind="stable").groupby(entity)[name].cumsum().round(decimals)
    frame.loc[totals.index, name] = totals
    return frame


@fault("drift", "incremental", plausible=True, id="figure_becomes_running_total")
def convert_to_running_total(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some rows contain the entity's cumulative total instead of the row's increment."""
    entities = [column for column in feed.get_columns("key") if not column.has_nulls and column.name not in feed.key]
    entity = next((column.name for column in entities[:1] if column.has_consistent_spelling), None)
    if entity is None or feed.event_time_column is None or not feed.key or feed.has_version_column:
        return
    additive_columns = [
        column
        for column in feed.exact_measures
        if column.name_has_word(ADDITIVE_WORDS) and column.non_null_values.min() > 0
    ]
    for target in find_targets(feed, random, additive_columns, partial(_has_detectable_running_total, entity)):
        name = target.column.name
        decimals = target.column.decimals or 0
        table = feed.variable
        mask_name, mask_assignment = target.format_mask_assignment()
        previous_name = feed.choose_variable_name("before")
        sorted_table = f"{table}[{mask_name}].sort_values({format_list([name])})"
        totals_expression = f"{sorted_table}.groupby({format_literal(entity)})[{format_literal(name)}]"
        yield target.build_drift(
            GENERIC_CAVEATS,
            partial(_accumulate_values, name, entity, feed.event_time_column.name, decimals),
            f"{table} = {table}.reset_index(drop=True)",
            mask_assignment,
            f"{previous_name} = {totals_expression}.shift(fill_value=0).reindex({table}.index, fill_value=0)",
            f"{target.column_code} = ({target.column_code} - {previous_name}).round({decimals})",
        )


def _has_multi_unit_rows(quantity_column: ColumnProfile, target: DriftTarget) -> bool:
    return bool(
        target.scope.cut_over and (quantity_column.float_values[target.affected_mask] > 1).sum() >= MIN_EVIDENCE_ROWS
    )


def _multiply_by_quantity(
    name: str, quantity_name: str, decimals: int, frame: pd.DataFrame, mask: np.ndarray
) -> pd.DataFrame:
    frame[name] = frame[name].mask(mask, (frame[name] * frame[quantity_name]).round(decimals))
    return frame


@fault("drift", "units", plausible=True, id="unit_price_becomes_line_total")
def convert_to_line_total(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some rows contain the line total instead of the unit price."""
    quantity_columns = [
        column for column in feed.get_columns("measure") if column.name_has_word("quantity qty units rooms seats")
    ]
    if (
        len(quantity_columns) != 1
        or not quantity_columns[0].is_integer
        or quantity_columns[0].has_nulls
        or quantity_columns[0].non_null_values.min() < 1
    ):
        return
    prices = [
        column
        for column in feed.divisible_money_columns
        if column.name_has_word("price rate") and not column.name_has_word("total")
    ]
    for target in find_targets(feed, random, prices, partial(_has_multi_unit_rows, quantity_columns[0])):
        decimals = target.column.decimals or 0
        quantity_name = quantity_columns[0].name
        mask_name, mask_assignment = target.format_mask_assignment()
        unit_price_expression = target.format_cast(
            f"({target.column_code} / {feed.format_column(quantity_name)}).round({decimals})"
        )
        multiply_price = partial(_multiply_by_quantity, target.column.name, quantity_name, decimals)
        yield target.build_drift(
            GENERIC_CAVEATS,
            multiply_price,
            mask_assignment,
            f"{target.column_code} = {target.column_code}.mask({mask_name}, {unit_price_expression})",
        )
