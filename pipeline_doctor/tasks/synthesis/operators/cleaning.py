"""Operators that restore the true value of a category, flag or date."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.expressions import Column, Function
from pipeline_doctor.tasks.synthesis.algebra.frames import (
    Frame,
    count_rows,
)
from pipeline_doctor.tasks.synthesis.algebra.functions import (
    DATE_FORMAT,
    fill_null,
    is_in,
    replace_text,
    select_case,
    to_lower,
    trim_text,
)
from pipeline_doctor.tasks.synthesis.algebra.steps import (
    Derive,
    Step,
)
from pipeline_doctor.tasks.synthesis.domains import Dimension
from pipeline_doctor.tasks.synthesis.operators.context import NotApplicableError, OperatorContext, require
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import (
    add_article,
    capitalize,
    format_values,
)
from pipeline_doctor.tasks.synthesis.sources import DataContext


def _claim_category(context: OperatorContext, note: str) -> tuple[Column, Column]:
    """A category, and its delivered form, whose description ends with `note`."""
    column = context.choose_column("category", where=context.can_claim)
    return column, context.claim_column(column, replace(column, description=f"{column.description} {note}"))


def _respell_values(context: OperatorContext, column: Column, *styles: Callable[[str], str]) -> None:
    """Deliver some rows of every value of `column` in each of `styles`."""

    def respell(data: DataContext, frame: Frame) -> Frame:
        values = frame[column.name]
        variants = data.choose_variants(values, len(styles) + 1)
        for index, style in enumerate(styles, 1):
            frame[column.name] = np.where(variants == index, data.texts.map_text(values, style), frame[column.name])
        return frame

    context.alter_delivery(respell)


@register_operator(id="text_normalization", phase=Phase.CLEAN, family="text", on_dimensions=True)
def normalize_text(context: OperatorContext) -> RuleTemplate:
    """Letter case and padding in a category mean nothing."""
    column = context.choose_column("category", "status", where=context.can_claim)
    delivered = context.claim_column(column, replace(column, description=f"{column.description} Typed by hand."))
    _respell_values(context, column, str.upper, str.capitalize, lambda text: f"{text} ")
    return RuleTemplate(
        title=f"Normalize {column.label}",
        label="clean",
        build=lambda: [Derive(column, to_lower(trim_text(delivered)))],
        describe=lambda: [
            f"Capitals and surrounding spaces in {column} mean nothing. It is reported trimmed and in lower case.",
            f"{column} is trimmed and put in lower case.",
        ],
    )


@register_operator(id="default_category", phase=Phase.CLEAN, family="nulls", on_dimensions=True, is_inferable=True)
def fill_missing_category(context: OperatorContext) -> RuleTemplate:
    """A missing category takes a default value."""
    column = context.choose_column("category", where=context.can_claim)
    delivered = context.claim_column(
        column, replace(column, nullable=True, description=f"{column.description} Empty if none was recorded.")
    )

    def remove_values(data: DataContext, frame: Frame) -> Frame:
        repeated = np.ones(count_rows(frame), bool)
        repeated[np.unique(frame[column.name], return_index=True)[1]] = False
        frame[column.name][data.rng.permutation(np.flatnonzero(repeated))[: max(3, len(repeated) // 12)]] = np.nan
        return frame

    context.alter_delivery(remove_values)
    return RuleTemplate(
        title=f"Fill in missing {column.label}",
        label="completed",
        options={"default": column.values[:3]},
        build=lambda default: [Derive(column, fill_null(delivered, default))],
        describe=lambda default: [
            f"{capitalize(add_article(context.noun))} with no {column} counts as `{default}`.",
            f"Where {column} is empty, it is taken to be `{default}`.",
        ],
    )


@register_operator(id="legacy_labels", phase=Phase.CLEAN, family="schema_drift", on_dimensions=True)
def map_legacy_labels(context: OperatorContext) -> RuleTemplate:
    """Rows migrated from an earlier system hold its codes."""
    codes = context.random.choice([("A", "B"), ("T1", "T2"), ("cat_10", "cat_20")])
    column, delivered = _claim_category(context, f"Migrated rows hold the old code {format_values(codes)}.")
    first, second, third = context.random.sample(column.values, 3)
    _respell_values(context, column, lambda text: {first: codes[0], second: codes[1], third: codes[1]}.get(text, text))

    def build(targets: Sequence[str]) -> list[Step]:
        branches = ((delivered.equals(code), target) for code, target in zip(codes, targets, strict=True))
        return [Derive(column, select_case(*branches, default=delivered))]

    return RuleTemplate(
        title=f"Translate old {column.label} codes",
        label="recoded",
        options={"targets": [(first, second), (first, third), (third, second)]},
        build=build,
        describe=lambda targets: [
            f"In {column}, the old code `{codes[0]}` stands for `{targets[0]}`, and `{codes[1]}` for `{targets[1]}`.",
            f"{column} `{codes[0]}` becomes `{targets[0]}` and `{codes[1]}` becomes `{targets[1]}`. Other values stay.",
        ],
    )


_get_first_part = Function(
    evaluate=lambda text, separator: text.split(separator)[0],
    pandas=("{0:atom}.str.split({1}).str[0]", "{0:atom}.str.partition({1})[0]"),
    sql=("SUBSTR({0}, 1, INSTR({0} || {1}, {1}) - 1)",),
    result_type="text",
    takes_text=True,
)
_get_last_part = Function(  # The text holds the one-character separator at most once.
    evaluate=lambda text, separator: text.split(separator)[-1],
    pandas=("{0:atom}.str.split({1}).str[-1]", "{0:atom}.str.rpartition({1})[2]"),
    sql=("SUBSTR({0}, INSTR({0}, {1}) + 1)",),
    result_type="text",
    takes_text=True,
)


@register_operator(id="code_prefix", phase=Phase.CLEAN, family="schema_drift", on_dimensions=True, is_inferable=True)
def strip_code_prefix(context: OperatorContext) -> RuleTemplate:
    """Some systems put their namespace before a category."""
    separator = context.random.choice(":./")
    namespace = context.random.choice(["erp", "v2", "ext", "legacy"])
    column, delivered = _claim_category(context, f"Some values have a namespace and `{separator}` in front.")
    _respell_values(context, column, lambda text: f"{namespace}{separator}{text}")
    stripped = context.random.choice(
        [_get_last_part(delivered, separator), replace_text(delivered, namespace + separator, "")]
    )
    return RuleTemplate(
        title=f"Strip the {column.label} prefix",
        label="unprefixed",
        build=lambda: [Derive(column, stripped)],
        describe=lambda: [
            f"The prefix `{namespace}{separator}` is removed from {column} wherever it occurs.",
            f"{column} is reported without its namespace prefix, `{namespace}{separator}`.",
        ],
    )


@register_operator(
    id="multivalued_category", phase=Phase.CLEAN, family="parsing", on_dimensions=True, is_inferable=True
)
def resolve_multivalued_category(context: OperatorContext) -> RuleTemplate:
    """Where a category holds two values, one of them counts."""
    separator = context.random.choice(";,+")
    column, delivered = _claim_category(context, f"Some rows hold two values, separated by `{separator}`.")
    first, second = column.values[:2]
    _respell_values(context, column, lambda text: f"{text}{separator}{second if text == first else first}")
    parts = {"first": _get_first_part, "last": _get_last_part}
    return RuleTemplate(
        title=f"Resolve {column.label}",
        label="resolved",
        options={"position": list(parts)},
        build=lambda position: [Derive(column, parts[position](delivered, separator))],
        describe=lambda position: [
            f"Where {column} holds two values, only the {position} counts.",
            f"{column} is reduced to the {position} of its `{separator}`-separated values.",
        ],
    )


@register_operator(id="text_flag", phase=Phase.CLEAN, family="parsing")
def parse_text_flag(context: OperatorContext) -> RuleTemplate:
    """A flag arrives as text in several spellings, one of which is undecided."""
    flag = context.choose_column("flag", where=context.can_claim)
    require(flag.name in context.event.flags)
    positive, negative = context.random.choice([(("y", "yes"), ("n", "no")), (("t", "true"), ("f", "false"))])
    undecided = context.random.choice(["unknown", "unsure", "tbc"])
    description = (
        f"Whether the {context.noun} {context.event.flags[flag.name]}: "
        f"{format_values([*positive, *negative, undecided])}, in either letter case."
    )
    delivered = context.claim_column(flag, Column(flag.name, "text", description=description))

    def spell_flag(data: DataContext, frame: Frame) -> Frame:
        spellings = [[short.upper(), word, word.capitalize(), undecided] for short, word in (negative, positive)]
        codes = np.array([data.texts.encode_all(texts) for texts in spellings])
        values = frame[flag.name]
        frame[flag.name] = codes[values.astype(int), data.choose_variants(values, 4).astype(int)]
        return frame

    def list_true_values(counts_undecided: bool) -> list[str]:
        return [*positive, undecided] if counts_undecided else list(positive)

    context.alter_delivery(spell_flag)
    return RuleTemplate(
        title=f"Parse the {flag.label.removeprefix('is ').removeprefix('has ')} flag",
        label="flagged",
        options={"counts_undecided": [False, True]},
        build=lambda counts_undecided: [Derive(flag, is_in(to_lower(delivered), list_true_values(counts_undecided)))],
        describe=lambda counts_undecided: [
            f"{flag} becomes 1 for {format_values(list_true_values(counts_undecided))} in any letter case, and "
            "otherwise 0.",
            f"Ignoring letter case, {format_values(positive, 'and')} in {flag} become 1, "
            f"{format_values(negative, 'and')} become 0, and `{undecided}` becomes {int(counts_undecided)}.",
        ],
    )


def _define_date_parser(date_format: str, month_start: int, day_start: int) -> Function:
    """`month_start` and `day_start` are 1-based positions in the text, which ends with the year."""
    return Function(
        evaluate=lambda text: datetime.strptime(text, date_format).replace(tzinfo=UTC).timestamp(),
        pandas=(f'pd.to_datetime({{0}}, format="{date_format}").dt.strftime({DATE_FORMAT})',),
        sql=(f"SUBSTR({{0}}, 7) || '-' || SUBSTR({{0}}, {month_start}, 2) || '-' || SUBSTR({{0}}, {day_start}, 2)",),
        result_type="date",
        takes_text=True,
    )


DATE_LAYOUTS = {
    "DD/MM/YYYY": ("%d/%m/%Y", 4, 1),
    "MM/DD/YYYY": ("%m/%d/%Y", 1, 4),
    "DD.MM.YYYY": ("%d.%m.%Y", 4, 1),
}


@register_operator(id="regional_date", phase=Phase.CLEAN, family="parsing", on_dimensions=True)
def parse_regional_date(context: OperatorContext) -> RuleTemplate:
    """A dimension's date arrives in a regional layout."""
    entity = context.table.entity
    if not isinstance(entity, Dimension):
        raise NotApplicableError
    column = context.get_column(entity.since)
    layout = context.random.choice(list(DATE_LAYOUTS))
    date_format = DATE_LAYOUTS[layout][0]
    delivered = context.claim_column(column, Column(column.name, "text", description=f"As {layout}."))
    parse_date = _define_date_parser(*DATE_LAYOUTS[layout])

    def format_dates(data: DataContext, frame: Frame) -> Frame:
        frame[column.name] = data.texts.map_values(
            frame[column.name], lambda seconds: datetime.fromtimestamp(seconds, UTC).strftime(date_format)
        )
        return frame

    context.alter_delivery(format_dates)
    return RuleTemplate(
        title="Standardize the date format",
        label="dated",
        build=lambda: [Derive(column, parse_date(delivered))],
        describe=lambda: [
            f"{column} is converted from {layout} to YYYY-MM-DD.",
            f"{column} arrives as {layout} and is reported as YYYY-MM-DD.",
        ],
    )
