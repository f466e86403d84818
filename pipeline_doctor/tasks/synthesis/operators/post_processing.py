"""Operators that compare a report's rows with each other or with a target."""

from dataclasses import replace

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.expressions import Column
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame
from pipeline_doctor.tasks.synthesis.algebra.functions import divide_down, select_case
from pipeline_doctor.tasks.synthesis.algebra.steps import Derive, Filter, Join, SortKey, Step, Window, WindowFunction
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext, require
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.operators.report_columns import RATIO_SCALES, compute_ratio, replace_zero_with_null
from pipeline_doctor.tasks.synthesis.operators.report_shape import (
    choose_integer_measure,
    choose_measure,
    describe_partition,
    estimate_row_count,
    get_measure_stem,
    get_row_count,
    list_partitions,
)
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import format_values
from pipeline_doctor.tasks.synthesis.sources import DataContext

MIN_RANKED_ROWS = 20
TARGET_SCENARIOS = ("budget", "forecast")


def _order_by_measure(measure: Column, keys: list[Column]) -> tuple[list[SortKey], str]:
    """A total order from the highest `measure`, with ties broken by `keys`, and its description."""
    require(not any(key.nullable for key in keys))
    text = f"by {measure} from the highest, with ties in ascending order of {' and then '.join(map(str, keys))}"
    return [SortKey(measure, descending=True), *map(SortKey, keys)], text


def _require_account_grain(context: OperatorContext) -> None:
    """Counts for one account do not grow with the batch, so they can be compared with a constant."""
    require(context.get_dimension("account")[1].name in context.table.grain)


@register_operator(id="share_of_total", phase=Phase.POST, family="windows")
def add_share_of_total(context: OperatorContext) -> RuleTemplate:
    """Each row's share of a total."""
    measure = choose_integer_measure(context)
    total = context.create_column(["overall", "grand_total"], measure.type)
    share = context.create_column(
        [f"{get_measure_stem(measure)}_share", "share_of_total"],
        "number",
        "ratio",
        f"The row's share of {measure}. Empty if the total is 0.",
        nullable=True,
    )
    partitions = list_partitions(context)
    return RuleTemplate(
        title="Add each row's share",
        label="shares",
        options={"scope": list(partitions), "scale": list(RATIO_SCALES)},
        build=lambda scope, scale: [
            Window(total, "sum", measure, partitions[scope]),
            Derive(share, compute_ratio(measure, replace_zero_with_null(total), scale)),
        ],
        describe=lambda scope, scale: [
            f"{share} is {measure} as {scale} of its sum over {scope}, not rounded.",
            f"{measure} is divided by its total over {scope} to give {share}, as {scale} and not rounded.",
        ],
    )


@register_operator(id="peer_comparison", phase=Phase.POST, family="aggregation")
def compare_with_peers(context: OperatorContext) -> RuleTemplate:
    """Each row's distance from the mean or the highest of its peers."""
    measure, partitions = choose_measure(context), list_partitions(context)
    reference = context.create_column("peer_level", "number")
    gap = context.create_column(
        f"{get_measure_stem(measure)}_vs_peers", "number", description=f"{measure} against the other rows."
    )
    statistics: dict[str, WindowFunction] = {"mean": "mean", "maximum": "max"}
    return RuleTemplate(
        title="Compare with peers",
        label="compared",
        options={"statistic": list(statistics), "scope": list(partitions)},
        build=lambda statistic, scope: [
            Window(reference, statistics[statistic], measure, partitions[scope]),
            Derive(gap, measure - reference),
        ],
        describe=lambda statistic, scope: [
            f"{gap} is {measure} minus its {statistic} over {scope}, the row itself included. It is not rounded.",
            f"The {statistic} of {measure} over {scope}, this one included, is subtracted from {measure} to give "
            f"{gap}, without rounding.",
        ],
    )


@register_operator(id="report_rank", phase=Phase.POST, family="windows", group="ranking")
def add_rank(context: OperatorContext) -> RuleTemplate:
    """Each row's rank by a measure."""
    has_ties = estimate_row_count(context.grain) >= MIN_RANKED_ROWS
    measure = get_row_count(context) if has_ties else choose_integer_measure(context)
    rank = context.create_column(["volume_rank", "ranking"], "integer", description=f"The row's rank by {measure}.")
    partitions = {  # Only a large partition is sure to hold ties, which tell the methods apart.
        scope: keys
        for scope, keys in list_partitions(context).items()
        if not has_ties or estimate_row_count(context.grain[len(keys) :]) >= MIN_RANKED_ROWS
    }
    methods: dict[WindowFunction, str] = {
        "rank": "Ties share a rank and leave a gap after them (1, 1, 3).",
        "dense_rank": "Ties share a rank and leave no gap (1, 1, 2).",
    }
    return RuleTemplate(
        title="Rank the rows",
        label="ranked",
        options={
            "method": list(methods) if has_ties else [context.random.choice(list(methods))],
            "scope": [*partitions],
        },
        build=lambda method, scope: [
            Window(rank, method, None, partitions[scope], [SortKey(measure, descending=True)])
        ],
        describe=lambda method, scope: [
            f"{rank} ranks {scope} by {measure}, with 1 for the highest. {methods[method]}",
            f"Among {scope}, the highest {measure} has {rank} 1. {methods[method]}",
        ],
    )


@register_operator(id="top_n", phase=Phase.POST, family="filters", group="ranking")
def keep_top_rows(context: OperatorContext) -> RuleTemplate:
    """Only the leading entities are reported."""
    entities = [key for key in context.grain if key.type == "identifier"]
    require(entities)
    partition = [key for key in context.grain if key.type != "identifier"]
    order, order_text = _order_by_measure(choose_integer_measure(context), entities)
    position = context.create_column(["position", "row_rank"], "integer")
    scope = describe_partition(partition)
    return RuleTemplate(
        title="Keep the leaders",
        label="top",
        options={"count": context.random.choice([(10, 12, 15), (10, 15, 20)])},
        build=lambda count: [Window(position, "row_number", None, partition, order), Filter(position <= count)],
        describe=lambda count: [
            f"Among {scope}, only the first {count} are kept, {order_text}.",
            f"The report keeps at most {count} of {scope}: those that come first {order_text}.",
        ],
    )


@register_operator(id="quantile_band", phase=Phase.POST, family="windows", group="ranking")
def assign_quantile_band(context: OperatorContext) -> RuleTemplate:
    """Rows are split into bands of nearly equal size."""
    require(estimate_row_count(context.grain) >= MIN_RANKED_ROWS)
    require(all(key.role in ("key", "category") for key in context.grain))
    order, order_text = _order_by_measure(choose_integer_measure(context), context.grain)
    position = context.create_column(["position", "row_rank"], "integer")
    size = context.create_column("row_total", "integer")
    band = context.create_column(["volume_band", "quantile"], "integer", description="1 holds the largest rows.")
    return RuleTemplate(
        title="Assign volume bands",
        label="banded",
        options={"band_count": [4, 5, 10]},
        build=lambda band_count: [
            Window(position, "row_number", order=order),
            Window(size, "count"),
            Derive(band, divide_down((position - 1) * band_count, size) + 1),
        ],
        describe=lambda band_count: [
            f"All n rows are numbered from 0, {order_text}. Row i has {band} floor({band_count} * i / n) + 1.",
            f"Rows are ordered {order_text}. {band} is 1 plus the whole part of {band_count} times the fraction of all "
            "rows that come before the row.",
        ],
    )


@register_operator(id="abc_class", phase=Phase.POST, family="windows", group="ranking", weight=2)
def assign_abc_class(context: OperatorContext) -> RuleTemplate:
    """Accounts are classed by their cumulative share of all rows."""
    _require_account_grain(context)
    measure = get_row_count(context)
    order, order_text = _order_by_measure(measure, context.grain)
    running = context.create_column("running_volume", "integer")
    total = context.create_column(["overall", "grand_total"], "integer")
    percent = context.create_column("cumulative_pct", "integer")
    result = context.create_column(["abc_class", "pareto_class"], "text", description="`A`, `B` or `C`.")
    return RuleTemplate(
        title="Assign ABC classes",
        label="classified",
        options={"first_limit": [70, 80], "second_limit": [90, 95]},
        build=lambda first_limit, second_limit: [
            Window(running, "running_sum", measure, order=order),
            Window(total, "sum", measure),
            Derive(percent, divide_down(100 * running, total)),
            Derive(result, select_case((percent < first_limit, "A"), (percent < second_limit, "B"), default="C")),
        ],
        describe=lambda first_limit, second_limit: [
            f"All rows are ordered {order_text}. {result} is `A` while the running total of {measure}, the row "
            f"included, is less than {first_limit}% of its overall sum, `B` while less than {second_limit}%, and "
            "otherwise `C`.",
            f"A row's cumulative share of {measure} includes the row and runs over all rows {order_text}. {result} is "
            f"`C` from {second_limit}% inclusive, `B` from {first_limit}% inclusive, and `A` below that.",
        ],
    )


@register_operator(
    id="minimum_group_size", phase=Phase.POST, family="filters", group="ranking", weight=2, is_inferable=True
)
def drop_small_groups(context: OperatorContext) -> RuleTemplate:
    """Accounts with few rows are not reported."""
    _require_account_grain(context)
    count = get_row_count(context)
    return RuleTemplate(
        title="Drop low-activity rows",
        label="reportable",
        options={"minimum": [2, 3] if len(context.grain) > 1 else [3, 4]},
        build=lambda minimum: [Filter(count >= minimum)],
        describe=lambda minimum: [
            f"Only rows whose {count} is at least {minimum} are reported.",
            f"A row is left out if its {count} is less than {minimum}.",
        ],
    )


@register_operator(id="target_comparison", phase=Phase.POST, family="joins")
def compare_with_target(context: OperatorContext) -> RuleTemplate:
    """Each row's count against a target from another source."""
    key = context.grain[-1]
    require(key.type == "text" and key.values and not key.nullable)
    require(all(other.type == "month" for other in context.grain[:-1]))
    count, row_count = get_row_count(context), estimate_row_count(context.grain)
    scenario = Column("scenario", "text", description=f"{format_values(TARGET_SCENARIOS)}.")
    target = context.create_column(
        "target_count", "integer", description=f"The {count} planned for one report row. Always positive."
    )
    result = context.create_column("vs_target", "number", description=f"{count} against {target}.", nullable=True)

    def create_targets(data: DataContext) -> Frame:
        values, scenarios = np.meshgrid(data.texts.encode_all(key.values), data.texts.encode_all(TARGET_SCENARIOS))
        targets = np.ceil(data.sample_amounts(values.size, 0.7 * data.batch.row_count / row_count, spread=0.3))
        return {key.name: values.ravel(), scenario.name: scenarios.ravel(), target.name: targets}

    table = context.add_source(
        f"{context.event.name}_targets",
        f"Volume targets, one for each {key} and {scenario}.",
        [Column(key.name, "text", description=f"{format_values(key.values)}."), scenario, target],
        create_targets,
    )
    forms = {f"{count} minus {target}": count - target, f"{count} as a percentage of {target}": 100 * count / target}

    def build(version: str, form: str) -> list[Step]:
        return [
            Join(table, [key], [replace(target, nullable=True)], [Filter(scenario.equals(version))], alias="targets"),
            Derive(result, forms[form]),
        ]

    return RuleTemplate(
        title="Compare with the target",
        label="vs_target",
        options={"version": TARGET_SCENARIOS, "form": list(forms)},
        build=build,
        describe=lambda version, form: [
            f"Each row takes the `{version}` {target} for its {key} from `{table}`. {result} is {form}, not rounded.",
            f"{result} is {form}, unrounded. {target} comes from `{table}`, for the row's {key} and {scenario} "
            f"`{version}`.",
        ],
    )
