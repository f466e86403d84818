"""Operators that summarise rows by category or by account."""

import re

from pipeline_doctor.tasks.synthesis.algebra.expressions import Constant
from pipeline_doctor.tasks.synthesis.algebra.functions import count_days, select_case, to_date
from pipeline_doctor.tasks.synthesis.algebra.steps import Aggregate, Derive, Measure, Step
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext, require
from pipeline_doctor.tasks.synthesis.operators.event_history import get_whole_quantity
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.operators.report_columns import (
    RATIO_SCALES,
    choose_report_keys,
    compute_ratio,
    create_account_count,
    create_measures,
    get_non_null_dimension,
    include_total,
    replace_zero_with_null,
    sum_subtotals,
)
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import join_words

MAX_PIVOT_COLUMNS = 4


@register_operator(id="grouped_totals", phase=Phase.REPORT, family="aggregation", weight=1.5)
def summarize_by_category(context: OperatorContext) -> RuleTemplate:
    """Totals and an average for each combination of categories."""
    keys = choose_report_keys(context, context.random.randint(1, 2))
    measures = [*create_measures(context), create_account_count(context)]
    subject = context.choose_column("amount", "quantity", "measurement")
    divisors = {str(measure.column): measure.column for measure in (measures[0], measures[-1])}
    total = include_total(context, measures, subject)
    average = context.create_column(
        [f"average_{subject.name}", f"avg_{subject.name}"], "number", "ratio", f"An average of {subject}."
    )
    return RuleTemplate(
        title=f"Summarize by {keys[0].label}",
        label="totals",
        table_name=f"{context.table.entity.table}_by_{keys[0].name}",
        options={"divisor": list(divisors)},
        build=lambda divisor: [Aggregate(keys, measures), Derive(average, total / divisors[divisor])],
        describe=lambda divisor: [
            f"The {context.plural} are totalled by {join_words(keys)}. {average} is {total} divided by {divisor}, "
            "not rounded.",
            f"There is one row for each {join_words(keys)}, with {total} over {divisor}, unrounded, as {average}.",
        ],
    )


@register_operator(id="unit_rate_report", phase=Phase.REPORT, family="aggregation")
def summarize_unit_rate(context: OperatorContext) -> RuleTemplate:
    """An amount for each unit, as a ratio of sums or as a mean of ratios."""
    keys = choose_report_keys(context, context.random.randint(1, 2))
    quantity, amount = get_whole_quantity(context), context.choose_column("amount")
    measures = create_measures(context)
    total_amount, total_quantity = (include_total(context, measures, column) for column in (amount, quantity))
    rate = context.create_column(
        f"{amount.name}_per_unit",
        "number",
        "ratio",
        f"An average of {amount} for one unit of {quantity}.",
        nullable=True,
    )
    methods: dict[str, list[Step]] = {
        f"{total_amount} divided by {total_quantity}, or empty if that is 0": [
            Aggregate(keys, measures),
            Derive(rate, total_amount / replace_zero_with_null(total_quantity)),
        ],
        f"the plain mean of each row's {amount} divided by its {quantity}, skipping rows where that is 0": [
            Aggregate(keys, [*measures, Measure(rate, "mean", amount / replace_zero_with_null(quantity))])
        ],
    }
    return RuleTemplate(
        title="Compute unit rates",
        label="unit_rates",
        table_name=f"{context.event.name}_unit_rates",
        options={"method": list(methods)},
        build=lambda method: methods[method],
        describe=lambda method: [
            f"There is one row for each {join_words(keys)}. {rate} is {method}. It is not rounded.",
            f"The {context.plural} are totalled by {join_words(keys)}. The unrounded {rate} is {method}.",
        ],
    )


@register_operator(id="weighted_mean_report", phase=Phase.REPORT, family="aggregation", weight=0.8)
def summarize_weighted_mean(context: OperatorContext) -> RuleTemplate:
    """The mean of a value, weighted by a quantity or not at all."""
    keys = choose_report_keys(context, 1)
    weight, subject = get_whole_quantity(context), context.choose_column("price", "duration", "measurement")
    measures = create_measures(context)
    total_weight = include_total(context, measures, weight)
    if subject.role != "price":
        include_total(context, measures, subject)
    product = context.create_column("weighted_sum", "number")
    mean = context.create_column(f"mean_{subject.name}", "number", "ratio", f"An average of {subject}.", nullable=True)
    methods: dict[str, list[Step]] = {
        f"weighted by {weight}, and empty if the weights sum to 0": [
            Aggregate(keys, [*measures, Measure(product, "sum", subject * weight)]),
            Derive(mean, product / replace_zero_with_null(total_weight)),
        ],
        "with every row weighted equally": [Aggregate(keys, [*measures, Measure(mean, "mean", subject)])],
    }
    return RuleTemplate(
        title=f"Average by {keys[0].label}",
        label="averages",
        table_name=f"{context.event.name}_averages",
        options={"method": list(methods)},
        build=lambda method: methods[method],
        describe=lambda method: [
            f"There is one row for each {keys[0]}. {mean} is the unrounded mean of {subject}, {method}.",
            f"Totals are by {keys[0]}. {subject} is averaged into {mean} without rounding, {method}.",
        ],
    )


@register_operator(id="flag_rate_report", phase=Phase.REPORT, family="aggregation")
def summarize_flag_rate(context: OperatorContext) -> RuleTemplate:
    """How often a flag is set, among rows or among accounts."""
    keys = choose_report_keys(context, context.random.randint(1, 2))
    flag = context.choose_column("flag")
    account, account_key = get_non_null_dimension(context, "account")
    measures, account_count = create_measures(context), create_account_count(context)
    flagged_rows = include_total(context, measures, flag)
    stem = flag.name.removeprefix("is_")
    flagged_accounts = context.create_column(
        f"{stem}_{account.table}", "integer", "other", f"Distinct {account.plural} with a row where {flag} is 1."
    )
    flagged_key = select_case((flag.equals(1), account_key), default=None)
    measures += [account_count, Measure(flagged_accounts, "count_distinct", flagged_key)]
    rate = context.create_column(f"{stem}_rate", "number", "ratio", f"How common {flag} is.")
    bases = {context.plural: (flagged_rows, measures[0].column), "accounts": (flagged_accounts, account_count.column)}
    return RuleTemplate(
        title=f"Compute the {stem.replace('_', ' ')} rate",
        label="rates",
        table_name=f"{stem}_rates",
        options={"basis": list(bases), "scale": list(RATIO_SCALES)},
        build=lambda basis, scale: [Aggregate(keys, measures), Derive(rate, compute_ratio(*bases[basis], scale))],
        describe=lambda basis, scale: [
            f"There is one row for each {join_words(keys)}. {rate} is {bases[basis][0]} as {scale} of "
            f"{bases[basis][1]}, not rounded.",
            f"Totals are by {join_words(keys)}. {bases[basis][0]} over {bases[basis][1]}, as {scale} and unrounded, "
            f"gives {rate}.",
        ],
    )


@register_operator(id="category_pivot", phase=Phase.REPORT, family="aggregation")
def pivot_category(context: OperatorContext) -> RuleTemplate:
    """One count column for each value of a category."""
    (key,) = choose_report_keys(context, 1)
    category = context.choose_column(
        "category",
        where=lambda column: (
            column is not key
            and 1 < len(column.values) <= MAX_PIVOT_COLUMNS
            and all(re.fullmatch(r"[a-z][a-z0-9_]*", value) for value in column.values)
        ),
    )
    account, account_key = get_non_null_dimension(context, "account")
    measures = create_measures(context)
    cells = {
        value: context.create_column(f"{value}_count", "integer", "other", f"A count for {category} `{value}`.")
        for value in category.values
    }
    counts = {
        "the rows": [Measure(cell, "sum", category.equals(value)) for value, cell in cells.items()],
        f"the distinct {account.plural}": [
            Measure(cell, "count_distinct", select_case((category.equals(value), account_key), default=None))
            for value, cell in cells.items()
        ],
    }
    return RuleTemplate(
        title=f"Pivot by {category.label}",
        label="pivoted",
        table_name=f"{category.name}_by_{key.name}",
        options={"counted": list(counts)},
        build=lambda counted: [Aggregate([key], [*measures, *counts[counted]])],
        describe=lambda counted: [
            f"There is one row for each {key}. The column for each {category} counts {counted} with that value, and is "
            "0 with none.",
            f"Totals are by {key}. {join_words(cells.values())} count {counted} that have that {category}, or are 0.",
        ],
    )


@register_operator(id="repeat_funnel", phase=Phase.REPORT, family="aggregation")
def summarize_repeat_funnel(context: OperatorContext) -> RuleTemplate:
    """How many accounts come once, come back, and become regulars."""
    key = context.choose_column("category", where=lambda column: column.name in context.event.categories)
    account, account_key = get_non_null_dimension(context, "account")
    require(context.table.grain == (context.key.name,))
    measures = create_measures(context)
    count = measures[0].column
    reached, repeat, regular = (
        context.create_column(
            f"{prefix}_{account.table}", "integer", "count", f"The number of {account.plural} {clause}."
        )
        for prefix, clause in (
            ("reached", "in the group"),
            ("repeat", "that came back"),
            ("regular", "that came often"),
        )
    )

    def build(minimum: int) -> list[Step]:
        stages = [
            Measure(reached, "count"),
            Measure(repeat, "sum", count >= 2),
            Measure(regular, "sum", count >= minimum),
        ]
        return [Aggregate([key, account_key], measures), Aggregate([key], [*stages, *sum_subtotals(measures)])]

    return RuleTemplate(
        title="Build the repeat funnel",
        label="funnel",
        table_name=f"{context.event.name}_funnel",
        options={"minimum": [3, 4, 5]},
        build=build,
        describe=lambda minimum: [
            f"There is one row for each {key}. {reached}, {repeat} and {regular} count the {account.plural} with at "
            f"least 1, 2 and {minimum} {context.plural} of that {key}.",
            f"Within each {key}, every {account.noun} counts in {reached}, also in {repeat} with 2 or more "
            f"{context.plural} there, and also in {regular} with {minimum} or more.",
        ],
    )


@register_operator(id="account_recency", phase=Phase.REPORT, family="time")
def summarize_account_recency(context: OperatorContext) -> RuleTemplate:
    """Each account's totals, and the days since its last event."""
    account, key = get_non_null_dimension(context, "account")
    time, period = context.time, context.plan.period
    measures = create_measures(context)
    last_date = context.create_column(
        ["last_active_on", "last_seen_on"], "date", description=f"The date of the latest {time}, as YYYY-MM-DD."
    )
    recency = context.create_column(
        ["recency_days", "days_inactive"], "integer", description=f"Days since {last_date}."
    )
    return RuleTemplate(
        title=f"Summarize each {account.noun}",
        label="activity",
        table_name=f"{account.name}_activity",
        options={"as_of": [period.format_date(period.day_count + offset) for offset in (-1, 0)]},
        build=lambda as_of: [
            Aggregate([key], [*measures, Measure(last_date, "max", to_date(time))]),
            Derive(recency, count_days(last_date, Constant(as_of, "date"))),
        ],
        describe=lambda as_of: [
            f"There is one row for each {account.noun} with {context.plural}. {recency} is {as_of} minus {last_date}, "
            "in days.",
            f"The {context.plural} are totalled by {key}. {recency} is the number of days from {last_date} to {as_of}, "
            "and 0 on that date itself.",
        ],
    )
