"""One case for each drift kind, on a small seeded table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

COLUMN_DESCRIPTIONS = {
    "order_id": "Identifies the order.",
    "amount": "US dollars.",
    "balance": "US dollars; negative when in credit.",
    "fee_cents": "The fee, in cents.",
    "weight": "In kilograms.",
    "temperature": "Degrees Celsius, or -999 when the probe failed.",
    "share": "A fraction of one.",
    "paid_at": "In UTC.",
    "sent_epoch": "Seconds since 1970.",
}


def generate_orders(seed, build_table_casecount=240):
    """Return a table without drift that has a matching column for every drift kind."""
    rng = np.random.default_rng(seed)
    times = pd.Series(
        pd.Timestamp("2025-01-01") + pd.to_timedelta(rng.integers(0, 90 * 86_400, build_table_casecount), unit="s")
    )
    customers = rng.integers(0, 6, build_table_casecount)

    def add_nulls(values):
        return pd.Series(values).mask(rng.random(build_table_casecount) < 0.3)

    return pd.DataFrame(
        {
            "order_id": [f"OR-{1000 + number}" for number in range(build_table_casecount)],
            "day": times.dt.strftime("%Y-%m-%d"),
            "vendor": rng.choice(["north", "south"], build_table_casecount),
            "customer_id": [f"CU-{number}" for number in rng.integers(100, 900, build_table_casecount)],
            "member_no": customers,
            "postcode": [f"{number:05}" for number in rng.integers(100, 20_000, build_table_casecount)],
            "plan": np.where((customers % 2 == 0) ^ (times > "2025-02-15"), "monthly", "yearly"),
            "kind": rng.choice(["purchase", "refund", "transfer"], build_table_casecount, p=[0.6, 0.2, 0.2]),
            "note": add_nulls(rng.choice(["gift", "NA"], build_table_casecount)),
            "paid": rng.choice(["Y", "N"], build_table_casecount),
            "amount": rng.uniform(200, 3000, build_table_casecount).round(2),
            "balance": (
                rng.uniform(20, 90, build_table_casecount) * rng.choice([1, -1], build_table_casecount, p=[0.9, 0.1])
            ).round(2),
            "fee_cents": rng.integers(20, 900, build_table_casecount),
            "weight": rng.uniform(1, 30, build_table_casecount).round(2),
            "rating": add_nulls(rng.integers(0, 6, build_table_casecount)),
            "temperature": np.where(
                rng.random(build_table_casecount) < 0.1, -999, rng.uniform(2, 8, build_table_casecount).round(1)
            ),
            "share": rng.uniform(0.05, 0.9, build_table_casecount).round(2),
            "paid_at": times.dt.strftime("%Y-%m-%d %H:%M:%S"),
            "closed_on": add_nulls(times.dt.strftime("%Y-%m-%d")),
            "sent_epoch": times.to_numpy("M8[s]").astype("int64"),
            "state": rng.choice(["settled", "pending", "failed"], build_table_casecount, p=[0.75, 0.15, 0.1]),
            "checked": rng.choice(["Y", "N"], build_table_casecount, p=[0.85, 0.15]),
            "quantity": rng.integers(1, 4, build_table_casecount),
            "price": rng.uniform(5, 90, build_table_casecount).round(2),
        }
    )


@dataclass(frozen=True)
class DriftCase:
    """Repairs may use `late`, the mask of rows from the cut-over on, and `new`, the name of an added column."""

    columns: str
    correct: str
    """A correct repair that differs from the reference repair."""
    incorrect: str
    """A plausible but incorrect repair."""


def build_column_case(columns, correct, incorrect):
    """Build a case whose repairs are expressions in `x` for the last of `columns`."""
    name = columns.split()[-1]
    return DriftCase(columns, *(f"x = df[{name!r}]\ndf[{name!r}] = {code}" for code in (correct, incorrect)))


def build_table_case(columns, correct, incorrect):
    """Build a case whose repairs are expressions for the whole table, restricted to `columns`."""
    return DriftCase(columns, *(f"df = ({code})[{columns.split()}]" for code in (correct, incorrect)))


COERCED = "pd.to_numeric(x, errors='coerce')"
DIGITS = "pd.to_numeric(x.str.replace(r'[^0-9.]', '', regex=True))"
ISO_DAY = ".dt.strftime('%Y-%m-%d')"
ISO_TIME = ".dt.strftime('%Y-%m-%d %H:%M:%S')"
KIND_LABELS = "['purchase', 'refund', 'transfer']"

CASES = {
    "amount_split_in_two": build_column_case("day amount", "x.add(df.pop(new), fill_value=0)", "x + df.pop(new)"),
    "batch_redelivered": build_table_case(
        "day kind", "df[df[new] < df[new].max()]", "df.drop_duplicates(['day', 'kind'])"
    ),
    "categories_abbreviated": build_column_case(
        "day kind", f"x.str[0].str.lower().map({{k[0]: k for k in {KIND_LABELS}}})", "x.str.lower()"
    ),
    "category_subdivided": build_column_case(
        "day kind", f"x.str.extract('(' + '|'.join({KIND_LABELS}) + ')')[0]", f"x.where(x.isin({KIND_LABELS}))"
    ),
    "column_renamed": DriftCase("amount", "df.columns = ['amount']", "df = df.reindex(columns=['amount'])"),
    "column_renamed_part_way": build_column_case("day amount", "df.pop(new).combine_first(x)", "df.pop(new)"),
    "columns_swapped": DriftCase(
        "day amount weight",
        "a, w = df.amount, df.weight\ndf = df.assign(amount=a.where(~late, w), weight=w.where(~late, a))",
        "df = df.assign(amount=df.weight, weight=df.amount)",
    ),
    "currency_marks_appear": build_column_case("day amount", DIGITS, COERCED),
    "dates_become_serial_numbers": build_column_case(
        "day",
        "[v if '-' in v else str(np.datetime64('1899-12-30') + int(v)) for v in x]",
        "[v if '-' in v else str(np.datetime64('1900-01-01') + int(v)) for v in x]",
    ),
    "day_first_dates_appear": build_column_case(
        "day",
        r"x.str.replace(r'^(\d\d)\D(\d\d)\D(\d{4})$', r'\3-\2-\1', regex=True)",
        f"pd.to_datetime(x, format='mixed'){ISO_DAY}",
    ),
    "decimal_commas_appear": build_column_case("day amount", "[float(v.replace(',', '.')) for v in x]", DIGITS),
    "default_value_omitted": build_column_case("day kind", "x.where(x.notna(), 'purchase')", "x.ffill()"),
    "epoch_in_finer_unit": build_column_case("sent_epoch", "x.astype(str).str[:10].astype(int)", "x // 1000"),
    "field_moved_into_json": build_column_case(
        "day kind",
        "x.fillna(df.pop(new).dropna().map(lambda text: json.loads(text)['kind']))",
        "x.fillna(df.pop(new))",
    ),
    "figure_becomes_running_total": build_column_case(
        "order_id day member_no amount",
        "x - x[late].sort_values().groupby(df.member_no).shift().reindex(x.index).fillna(0)",
        "x - x[late].groupby(df.member_no).shift().reindex(x.index).fillna(0)",
    ),
    "fixed_width_padding_appears": build_column_case(
        "day customer_id", "x.str.replace(' ', '')", "x.str.removeprefix(' ').str.removesuffix(' ')"
    ),
    "flag_respelled": build_column_case(
        "day paid", "np.where(x.str[0].isin(list('YyTt1')), 'Y', 'N')", "x.where(x == 'Y', 'N')"
    ),
    "key_prefix_added": build_column_case("day customer_id", "x.str[-6:]", "x.str[4:]"),
    "key_prefix_dropped": build_column_case("day customer_id", "'CU-' + x.str[-3:]", "'CU-' + x"),
    "key_zero_padded": build_column_case(
        "day customer_id", "'CU-' + x.str[3:].astype(int).astype(str)", "x.str.replace('0', '')"
    ),
    "leading_zeros_dropped": build_column_case(
        "day postcode", "x.str.rjust(5, '0')", "x.where(x.str.len() == 5, '0' + x)"
    ),
    "letter_case_changed": build_column_case("day customer_id", "x.str.replace('cu', 'CU')", "x.str.lower()"),
    "local_time_sent": build_column_case(
        "paid_at",
        f"(pd.to_datetime(x) - df.pop(new) * pd.Timedelta(minutes=1)){ISO_TIME}",
        f"(pd.to_datetime(x) + df.pop(new) * pd.Timedelta(minutes=1)){ISO_TIME}",
    ),
    "measure_in_smaller_unit": build_column_case("day weight", "np.where(late, x / 1000, x)", "x / 1000"),
    "money_in_major_units": build_column_case(
        "day fee_cents", "np.where(late, x * 100, x).round()", "(x * 100).round()"
    ),
    "money_in_minor_units": build_column_case("day amount", "np.where(late, x / 100, x)", "x / 100"),
    "negatives_in_brackets": build_column_case(
        "day balance", f"{DIGITS} * np.where(x.str[0].isin(['(', '-']), -1, 1)", DIGITS
    ),
    "null_becomes_date": build_column_case("day closed_on", "x.where(x > '2000')", "x.where(x > '2000', df.day)"),
    "null_becomes_number": build_column_case("day rating", "x.where(x.between(0, 5))", "x.clip(0, 5)"),
    "null_becomes_text": build_column_case("day note", "x.where(x.isin(['gift', 'NA']))", "x.where(x == 'gift')"),
    "percent_and_fraction_mixed": build_column_case("day share", "np.where(late, x / 100, x)", "x / 100"),
    "records_split_into_parts": build_table_case(
        "order_id amount", "df.groupby('order_id', as_index=False).sum()", "df.drop_duplicates('order_id')"
    ),
    "replayed_under_new_ids": build_table_case(
        "order_id day", "df[df.order_id.str.len() == 7]", "df.drop_duplicates('order_id')"
    ),
    "second_date_layout": build_column_case(
        "day",
        f"pd.to_datetime(x, format='mixed'){ISO_DAY}",
        f"pd.to_datetime(x, format='ISO8601', errors='coerce'){ISO_DAY}",
    ),
    "sign_convention_flipped": build_column_case("day amount", "np.where(late, -x, x)", "-x"),
    "subtotal_rows_included": build_table_case(
        "order_id vendor amount", "df[df.order_id.str.startswith('OR-')]", "df.drop(df.amount.idxmax())"
    ),
    "superseded_revisions_included": build_table_case(
        "order_id amount",
        "df.sort_values(new).drop_duplicates('order_id', keep='last')",
        "df.drop_duplicates('order_id', keep='last')",
    ),
    "temperature_in_fahrenheit": build_column_case(
        "day temperature", "np.where(late & (x != -999), (x - 32) * 5 / 9, x)", "np.where(late, (x - 32) * 5 / 9, x)"
    ),
    "test_rows_included": build_table_case(
        "order_id amount", "df[df[new].str.match('prod|live')]", "df[df[new] == df[new].mode()[0]]"
    ),
    "thousands_separators_appear": build_column_case("day amount", DIGITS, COERCED),
    "time_of_day_split_off": build_column_case(
        "paid_at",
        "x.str.cat(df.pop(new).fillna(''), sep=' ').str.strip()",
        "x + ' ' + df.pop(new)",
    ),
    "unit_price_becomes_line_total": build_column_case(
        "day quantity price", "x / df.quantity.where(late, 1)", "x / df.quantity.where(x > 90, 1)"
    ),
    "utc_offsets_appear": build_column_case(
        "paid_at", f"pd.Series([pd.to_datetime(v, utc=True) for v in x]){ISO_TIME}", "x.str[:19]"
    ),
    "value_sent_only_on_change": build_column_case(
        "paid_at member_no plan",
        "df.sort_values(['member_no', 'paid_at']).plan.ffill()",
        "df.groupby('member_no').plan.ffill()",
    ),
    "voided_records_included": build_table_case(
        "order_id amount", "df.drop_duplicates('order_id', keep=False)", "df[df[new] == df[new].mode()[0]]"
    ),
}
