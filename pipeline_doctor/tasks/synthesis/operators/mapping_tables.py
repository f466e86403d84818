"""Operators that look values up in a mapping or history table of their own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.expressions import Column
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame, count_rows
from pipeline_doctor.tasks.synthesis.algebra.functions import SECONDS_PER_DAY, fill_null, is_in, to_date
from pipeline_doctor.tasks.synthesis.algebra.steps import AsOf, Derive, Filter, Join, Step
from pipeline_doctor.tasks.synthesis.domain_sources import DIMENSION_KINDS
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import add_article, capitalize, format_values
from pipeline_doctor.tasks.synthesis.sources import DataContext

HISTORY_ATTRIBUTES = {
    "account": ("service_level", ("basic", "enhanced", "priority")),
    "item": ("portfolio_class", ("core", "promoted", "under_review")),
    "site": ("management_area", ("area_north", "area_central", "area_south")),
}
ASSIGNED_ATTRIBUTES = {
    "account": ("support_team", ("team_amber", "team_blue", "team_green")),
    "item": ("budget_line", ("operations", "development", "commercial")),
    "site": ("cost_centre", ("cc_100", "cc_200", "cc_300")),
}
_fill_integer_key = replace(fill_null, pandas=('{0:atom}.fillna({1}).astype("int64")',))
"""A left join turns integers into floats, which `pd.merge_asof` refuses to match with an integer key."""


def _create_category(context: OperatorContext, name: str, values: Sequence[str]) -> Column:
    return context.create_column(name, "text", "category", f"{format_values(values)}.", values=tuple(values))


@register_operator(id="identity_merge", phase=Phase.CLEAN, family="joins")
def merge_identities(context: OperatorContext) -> RuleTemplate:
    """Events of a duplicate account belong to the account that it was merged into."""
    account, key = context.get_dimension("account")
    bases = ["manual_review", *context.random.sample(["same_email", "same_phone", "same_address"], 2)]
    basis = context.create_column(["match_basis", "matched_by"], "text", description=f"{format_values(bases)}.")
    survivor = context.create_column(
        ["merged_into_id", "surviving_id"],
        "identifier",
        description=f"The {account.noun} that it duplicates, which is never a duplicate itself.",
        prefix=key.prefix,
    )
    target = replace(survivor, temporary=True, nullable=True)

    def create_rows(data: DataContext) -> Frame:
        keys = data.rng.permutation(data.get_rows(account.table)[key.name])
        duplicates, others = np.split(keys, [max(6, len(keys) // 7)])
        return {
            key.name: duplicates,
            survivor.name: data.rng.choice(others, len(duplicates)),
            basis.name: data.choose_texts(bases, len(duplicates), skew=0),
        }

    matches = context.add_source(
        f"{account.name}_matches",
        f"{capitalize(account.plural)} suspected to be duplicates, one row for each.",
        [key, survivor, basis],
        create_rows,
    )
    fill_key = fill_null if key.prefix else _fill_integer_key
    return RuleTemplate(
        title=f"Merge duplicate {account.plural}",
        label="unified",
        options={"accepted": [bases[:2], bases[::2], bases[:1]]},
        build=lambda accepted: [
            Join(matches, [key], [target], steps=[Filter(is_in(basis, accepted))], alias="accepted_matches"),
            Derive(key, fill_key(target, key)),
        ],
        describe=lambda accepted: [
            f"{key} is replaced by {survivor} where `{matches}` lists it with {basis} {format_values(accepted)}.",
            f"The {context.plural} of {add_article(account.noun)} in `{matches}` move to its {survivor}, provided "
            f"that {basis} is {format_values(accepted)}. Other matches are ignored.",
        ],
    )


@register_operator(id="unknown_member", phase=Phase.JOIN, family="nulls")
def join_with_unknown_member(context: OperatorContext) -> RuleTemplate:
    """An assignment table lacks some entities, whose events go to a default member or are left out."""
    kind = context.random.choice(DIMENSION_KINDS)
    dimension, key = context.get_dimension(kind)
    name, values = ASSIGNED_ATTRIBUTES[kind]
    assigned = _create_category(context, name, values)
    result = replace(
        assigned, values=(), description=f"The {assigned.label} that the {context.noun} is reported under."
    )

    def create_rows(data: DataContext) -> Frame:
        keys = data.get_rows(dimension.table)[key.name]
        keys = keys[~data.select_rows(len(keys), 0.12)]
        return {key.name: keys, assigned.name: data.choose_texts(values, len(keys))}

    assignments = context.add_source(
        f"{dimension.name}_{name}s",
        f"The {assigned.label} of each {dimension.noun} that has been assigned one.",
        [key, assigned],
        create_rows,
    )

    def build(default: str | None) -> list[Step]:
        if default is None:
            return [Join(assignments, [key], [result], inner=True)]
        return [Join(assignments, [key], [result]), Derive(result, fill_null(result, default))]

    def describe(default: str | None) -> list[str]:
        treatment = "is left out" if default is None else f"is reported under `{default}`"
        return [
            f"Each {context.noun} takes its {dimension.noun}'s {result} from `{assignments}`. With no row there, it "
            f"{treatment}.",
            f"{result} is looked up in `{assignments}` by {key}. {capitalize(add_article(context.noun))} with no match "
            f"{treatment}.",
        ]

    return RuleTemplate(
        title=f"Add the {assigned.label}",
        label=f"with_{name}",
        options={"default": ["unknown", values[0], None]},
        build=build,
        describe=describe,
    )


@register_operator(id="dimension_history", phase=Phase.JOIN, family="joins", weight=1.5)
def join_dimension_history(context: OperatorContext) -> RuleTemplate:
    """A slowly changing attribute, as it was on the day of the event."""
    kind = context.random.choice(DIMENSION_KINDS)
    dimension, key = context.get_dimension(kind)
    name, values = HISTORY_ATTRIBUTES[kind]
    attribute = _create_category(context, name, values)
    changed = context.create_column(["changed_on", "assigned_on"], "date", description="When the value was set.")
    day = context.create_column("lookup_date", "date")
    event_time, source = context.time, context.source

    def create_rows(data: DataContext) -> Frame:
        keys, events = data.get_rows(dimension.table)[key.name], data.get_rows(source)
        rows = data.select_rows(count_rows(events), 0.06)  # Changes fall on the days of events, as boundary witnesses.
        initial = np.column_stack([keys, np.full(len(keys), data.period.start - 365 * SECONDS_PER_DAY)])
        changes = np.column_stack([events[key.name][rows], to_date.evaluate(events[event_time.name][rows])])
        entries = np.unique(np.concatenate([initial, changes]), axis=0)
        indices = np.cumsum(data.rng.integers(1, len(values), len(entries))) % len(values)
        return {
            key.name: entries[:, 0],
            changed.name: entries[:, 1],
            attribute.name: data.texts.encode_all(values)[indices],
        }

    history = context.add_source(
        f"{dimension.name}_{name}_history",
        f"Every {attribute.label} that each {dimension.noun} has had, with at most one change a day.",
        [key, changed, attribute],
        create_rows,
    )

    def describe(inclusive: bool) -> list[str]:
        return [
            f"{attribute} comes from the {dimension.noun}'s row in `{history}` with the latest {changed} "
            f"{'on or before' if inclusive else 'strictly before'} the date of {event_time}.",
            f"Each {context.noun} takes the {attribute} that its {dimension.noun} had on the date of {event_time}. "
            f"A row of `{history}` takes effect {'on' if inclusive else 'the day after'} its {changed}.",
        ]

    return RuleTemplate(
        title=f"Look up the {attribute.label}",
        label=f"with_{name}",
        options={"inclusive": [False, True]},
        build=lambda inclusive: [
            Derive(day, to_date(event_time)),
            Join(history, [key], [attribute], as_of=AsOf(day, changed, inclusive)),
        ],
        describe=describe,
    )


@register_operator(id="category_mapping", phase=Phase.JOIN, family="joins")
def join_category_mapping(context: OperatorContext) -> RuleTemplate:
    """A mapping table rolls a category up into groups, differently for each of two schemes."""
    category = context.choose_column("category", where=lambda column: column.name in context.event.categories)
    groups = ("primary", "secondary", "other")[: len(category.values) - 1]
    group = _create_category(context, f"{category.name}_group", groups)
    schemes = context.random.sample(["finance", "operations", "statutory", "management"], 2)
    scheme = context.create_column(["scheme", "hierarchy"], "text", description=f"{format_values(schemes)}.")

    def create_rows(data: DataContext) -> Frame:
        values = data.rng.permutation(data.texts.encode_all(category.values))
        positions = np.arange(len(values))
        indices = np.append(positions, positions + (positions >= len(groups))) % len(groups)
        return {
            scheme.name: np.repeat(data.rng.permutation(data.texts.encode_all(schemes)), len(values)),
            category.name: np.tile(values, 2),
            group.name: data.texts.encode_all(groups)[indices],
        }

    mapping = context.add_source(
        f"{category.name}_mapping",
        f"The group of every {category} under each {scheme}.",
        [scheme, replace(category, source=""), group],
        create_rows,
    )
    return RuleTemplate(
        title=f"Roll up {category.label}",
        label="grouped",
        options={"selected": schemes},
        build=lambda selected: [
            Join(mapping, [category], [group], steps=[Filter(scheme.equals(selected))], alias=f"{category.name}_groups")
        ],
        describe=lambda selected: [
            f"{group} is the group of the {context.noun}'s {category} in `{mapping}`, under the {scheme} `{selected}`.",
            f"{category} is mapped to {group} by the rows of `{mapping}` whose {scheme} is `{selected}`.",
        ],
    )
