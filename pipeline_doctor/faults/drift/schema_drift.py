"""Drift in the columns of a source, their names and their categories."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import combinations
from random import Random

import numpy as np
import pandas as pd
from numpy.random import Generator

from pipeline_doctor.faults.drift.columns import ColumnProfile, split_words
from pipeline_doctor.faults.drift.feed import Feed, format_list, format_literal, format_mapping
from pipeline_doctor.faults.drift.notices import GENERIC_CAVEATS, compose_notice
from pipeline_doctor.faults.drift.targets import DriftTarget, find_targets
from pipeline_doctor.faults.registry import Drift, fault, repairable_blind

SYNONYMS = {
    "amount": "amt",
    "quantity": "qty",
    "qty": "quantity",
    "id": "ref",
    "at": "ts",
    "date": "dt",
    "status": "state",
    "type": "kind",
    "code": "cd",
    "currency": "ccy",
    "customer": "client",
    "country": "ctry",
    "discount": "disc",
    "number": "num",
}
SUB_TYPES = (("auto", "manual"), ("standard", "other"), ("direct", "indirect"))


def _choose_new_name(feed: Feed, random: Random, old_name: str) -> str:
    parts = split_words(old_name)
    names = [f"{old_name}_v2", f"src_{old_name}"]
    if parts and "_".join(parts) == old_name:
        names += [
            parts[0] + "".join(map(str.title, parts[1:])),
            "_".join(SYNONYMS.get(word, word) for word in parts),
        ] * 2
    return feed.choose_column_name(random, [name for name in names if name != old_name])


def _rename_frame_column(old_name: str, new_name: str, frame: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    return frame.rename(columns={old_name: new_name}).reset_index(drop=True)


@fault("drift", "schema_drift", id="column_renamed")
@repairable_blind
def rename_column(feed: Feed, random: Random) -> Iterator[Drift]:
    """A source column is renamed."""
    for old_name in feed.frame:
        new_name = _choose_new_name(feed, random, old_name)
        caveats = (
            f"Column names are being standardised, so `{old_name}` may have a new name.",
            f"`{old_name}` is on the list of fields to be renamed, and may have been already. "
            "Its meaning is unchanged.",
        )
        repair = f"{feed.variable} = {feed.variable}.rename(columns={format_mapping({new_name: old_name})})"
        yield Drift(
            compose_notice(feed, random, None, caveats), partial(_rename_frame_column, old_name, new_name), repair
        )


def _select_movable_columns(feed: Feed, columns: list[ColumnProfile]) -> list[ColumnProfile]:
    """Return the `columns` that can become nullable without losing precision or the event time."""
    return [
        column
        for column in columns
        if column is not feed.event_time_column and (column.is_text or column.decimals is not None)
    ]


def _move_values(old_name: str, new_name: str, frame: pd.DataFrame, mask: np.ndarray) -> pd.DataFrame:
    frame[new_name] = frame[old_name].where(mask)
    frame[old_name] = frame[old_name].mask(mask)
    return frame


@fault("drift", "schema_drift", id="column_renamed_part_way")
@repairable_blind
def rename_column_partially(feed: Feed, random: Random) -> Iterator[Drift]:
    """In some rows, a column is null and its value is in a new column."""
    for target in find_targets(
        feed, random, _select_movable_columns(feed, feed.get_columns("measure", "category", "key", "date", "time"))
    ):
        new_name = _choose_new_name(feed, random, target.column.name)
        merge_expression = f"{target.column_code}.fillna({feed.variable}.pop({format_literal(new_name)}))"
        if target.column.is_integer:
            merge_expression = target.format_cast(merge_expression)
        repair = f"{target.column_code} = {merge_expression}"
        yield target.build_drift(GENERIC_CAVEATS, partial(_move_values, target.column.name, new_name), repair)


def _move_values_to_json(old_name: str, new_name: str, frame: pd.DataFrame, mask: np.ndarray) -> pd.DataFrame:
    frame = _move_values(old_name, new_name, frame, mask)
    frame[new_name] = f'{{"schema": 2, {format_literal(old_name)}: "' + frame[new_name] + '"}'
    return frame


@fault("drift", "schema_drift", held_out=True, id="field_moved_into_json")
def move_field_into_json(feed: Feed, random: Random) -> Iterator[Drift]:
    """In some rows, a column is null and its value is in a new JSON column."""
    json_safe_columns = [
        column for column in feed.get_text_columns("category", "key") if column.matches_pattern(r"[\w .:/-]+")
    ]
    for target in find_targets(feed, random, json_safe_columns):
        new_name = feed.choose_column_name(random, ["attributes", "extra", "properties", "metadata"])
        extract_expression = (
            f"""{feed.variable}.pop({format_literal(new_name)}).str.extract(r'"([^"]*)"}}$', expand=False)"""
        )
        yield target.build_drift(
            GENERIC_CAVEATS,
            partial(_move_values_to_json, target.column.name, new_name),
            f"{target.column_code} = {target.column_code}.fillna({extract_expression})",
        )


def _get_value_patterns(column: ColumnProfile) -> set[str]:
    return {re.sub(r"\d+", "0", value) for value in column.sample[:40]}


def _are_distinguishable(first_column: ColumnProfile, second_column: ColumnProfile) -> bool:
    """Return whether each value identifies which of the two columns it comes from."""
    if first_column.values.dtype != second_column.values.dtype or first_column.role != second_column.role:
        return False
    if first_column.is_text:
        return _get_value_patterns(first_column).isdisjoint(_get_value_patterns(second_column))
    first_values = first_column.non_null_values
    second_values = second_column.non_null_values
    return bool(first_values.max() < second_values.min() or second_values.max() < first_values.min())


def _swap_values(pair: list[str], frame: pd.DataFrame, mask: np.ndarray) -> pd.DataFrame:
    first_values = frame[pair[0]]
    second_values = frame[pair[1]]
    frame[pair[0]] = first_values.mask(mask, second_values)
    frame[pair[1]] = second_values.mask(mask, first_values)
    return frame


@fault("drift", "schema_drift", id="columns_swapped")
def swap_columns(feed: Feed, random: Random) -> Iterator[Drift]:
    """The values of two columns are swapped in some rows."""
    columns = feed.get_columns("measure") + feed.get_text_columns("category", "key")
    columns = [column for column in random.sample(columns, min(len(columns), 8)) if column not in feed.sender_columns]
    partners = {left: right for left, right in combinations(columns, 2) if _are_distinguishable(left, right)}
    for target in find_targets(feed, random, list(partners)):
        pair = [target.column.name, partners[target.column].name]
        mask_name, mask_assignment = target.format_mask_assignment()
        left, right = (f"{feed.variable}.loc[{mask_name}, {format_list(names)}]" for names in (pair, pair[::-1]))
        yield target.build_drift(
            GENERIC_CAVEATS, partial(_swap_values, pair), mask_assignment, f"{left} = {right}.to_numpy()"
        )


def _get_common_values(target: DriftTarget) -> list[str]:
    return [target.column.distinct_values[index] for index in target.common_value_indexes]


def _build_abbreviations(target: DriftTarget) -> dict[str, str]:
    """Return unambiguous abbreviations by category, such as RFND for `refund`."""
    values = target.column.distinct_values
    abbreviations = {}
    for value in _get_common_values(target):
        abbreviation = "_".join(word[0] + re.sub("[aeiou]", "", word[1:])[:4] for word in split_words(value)).upper()
        pattern = re.compile(".*".join(abbreviation.replace("_", "")), re.IGNORECASE)
        if (
            len(abbreviation) >= 3
            and abbreviation != value.upper()
            and [candidate for candidate in values if pattern.match(candidate)] == [value]
        ):
            abbreviations[value] = abbreviation
    return abbreviations


def _get_label_columns(feed: Feed) -> list[ColumnProfile]:
    return [
        column
        for column in feed.get_columns("category")
        if column.has_consistent_spelling and column.matches_pattern(r"[A-Za-z _-]{1,30}")
    ]


@fault("drift", "schema_drift", id="categories_abbreviated")
def abbreviate_categories(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some rows use abbreviated category labels."""
    for target in find_targets(feed, random, _get_label_columns(feed), _build_abbreviations):
        abbreviations = _build_abbreviations(target)
        inverse = format_mapping({abbreviation: label for label, abbreviation in abbreviations.items()})
        yield target.build_value_drift(
            GENERIC_CAVEATS,
            partial(pd.Series.replace, to_replace=abbreviations),
            f"{target.column_code}.replace({inverse})",
        )


def _assign_subcategories(parent: str, children: list[str], values: pd.Series) -> pd.Series:
    # Round-robin assignment puts every subcategory in every batch.
    child_indexes = (values == parent).to_numpy(dtype=bool, na_value=False).cumsum() % len(children)
    return values.mask(values.isin([parent]), np.array(children, dtype=object)[child_indexes])


def _has_nested_labels(column: ColumnProfile) -> bool:
    """Return whether an existing label resembles a subcategory of another, such as `care_home` and `home`."""
    labels = {frozenset(split_words(value)) for value in column.distinct_values} - {frozenset()}
    return any(label < other for label in labels for other in labels)


@fault("drift", "schema_drift", id="category_subdivided")
@repairable_blind
def subdivide_category(feed: Feed, random: Random) -> Iterator[Drift]:
    """In some rows, one category is replaced by subcategories."""
    caveats = (
        "These rows may use finer categories than the rest. For reporting, a sub-category counts as its parent.",
        "It can qualify a label with a sub-type. Where it does, the row still belongs to the broader label.",
    )
    if any(map(_has_nested_labels, feed.get_columns("category"))):
        return
    for target in find_targets(feed, random, _get_label_columns(feed), _get_common_values):
        # If a subtype were also a label, the parent category would be ambiguous.
        label_words = set(split_words(" ".join(target.column.distinct_values)))
        if not (choices := [subtypes for subtypes in SUB_TYPES if label_words.isdisjoint(subtypes)]):
            continue
        parent = random.choice(_get_common_values(target))
        template = random.choice(["{0}.{1}", "{1}:{0}", "{0}/{1}", "{0} ({1})"])
        children = [template.format(parent, subtype) for subtype in random.choice(choices)]
        restore_expression = f"{target.column_code}.replace({format_list(children)}, {format_literal(parent)})"
        yield target.build_value_drift(caveats, partial(_assign_subcategories, parent, children), restore_expression)


def _split_values(old_name: str, new_name: str, decimals: int, frame: pd.DataFrame, mask: np.ndarray) -> pd.DataFrame:
    part = (frame[old_name] * 0.15).round(decimals).where(mask, 0).astype(frame[old_name].dtype)
    frame[old_name] = (frame[old_name] - part).round(decimals)
    frame[new_name] = part.where(mask)
    return frame


@fault("drift", "schema_drift", id="amount_split_in_two")
@repairable_blind
def split_amount(feed: Feed, random: Random) -> Iterator[Drift]:
    """In some rows, part of an amount moves to a new column."""
    caveats = (
        "These rows may itemise part of an amount in a new column. The documented value is the sum of both.",
        "If it moves a component of an amount into a new column, the old field holds only the remainder.",
    )
    money_columns = feed.divisible_money_columns
    for target in find_targets(
        feed,
        random,
        money_columns,
        lambda target: np.median(np.abs(target.column.float_values[target.affected_mask])) >= 10,
    ):
        old_name = target.column.name
        decimals = target.column.decimals or 0
        new_name = feed.choose_column_name(
            random, [f"{old_name}_itemised", f"{old_name}_component", f"other_{old_name}", f"{old_name}_extras"]
        )
        sum_expression = f"({target.column_code} + {feed.variable}.pop({format_literal(new_name)}).fillna(0))"
        if target.column.is_integer:
            repair = f"{target.column_code} = {target.format_cast(sum_expression)}"
        else:
            repair = f"{target.column_code} = {sum_expression}.round({decimals})"
        yield target.build_drift(caveats, partial(_split_values, old_name, new_name, decimals), repair)
