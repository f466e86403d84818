"""Cases for the parsing, nulls, text, time and units families."""

from tests.faults.pandas.cases.builders import build_column_case, build_table_case

NULLABLE_ROWS = {"shop": ["a", "a", "b", None], "x": [1.0, None, None, 4.0], "note": [None, "late", "lost", "ok"]}
TIMESTAMPS = ["2025-01-10T04:30Z", "2025-07-10T04:30Z", "2025-07-10T12:00Z"]
UTC = "pd.to_datetime(df.x)"
LOCAL_HOUR = f"{UTC}.dt.tz_convert('America/New_York').dt.hour"
LOCAL_HOUR_ALTERNATIVE = f"{UTC}.map(lambda moment: moment.astimezone('America/New_York').hour)"
READ = "import io\nresult = pd.read_csv(io.StringIO('\\n'.join(df.x)), names=['market', 'units']{})"

CASES = [
    build_column_case(
        "thousands_separator_coerced",
        ["1,200.50", "30"],
        "pd.to_numeric(df.x.str.replace(',', ''), errors='coerce')",
        "df.x.str.split(',').str.join('').astype(float)",
        "pd.to_numeric(df.x, errors='coerce').fillna(0)",
    ),
    build_column_case(
        "decimal_comma_stripped",
        ["12,50", "7,5"],
        "df.x.str.replace(pat=',', repl='.').astype(float)",
        "df.x.map(lambda text: float('.'.join(text.split(','))))",
        "df.x.str.replace(',', '').astype(float) / 100",
    ),
    build_column_case(
        "leading_zeros_lost",
        [501, 2134, 90210],
        "df.x.astype(str).str.zfill(5)",
        "df.x.map('{:05d}'.format)",
        "'0' + df.x.astype(str)",
    ),
    build_column_case(
        "big_id_through_float",
        {"user_id": ["9007199254740993", None]},
        "df['user_id'].astype('Int64')",
        "pd.to_numeric(df.user_id, dtype_backend='numpy_nullable')",
        "df.user_id.astype(float).round().astype('Int64')",
    ),
    build_column_case(
        "float_key_to_text",
        [7.0, 70.0, None],
        "df.x.astype('Int64').astype(str)",
        "df.x.astype(str).str.removesuffix('.0')",
        "df.x.astype(str).str.rstrip('.0')",
    ),
    build_column_case(
        "text_flag_to_bool", ["yes", "no"], "df['x'] == 'yes'", "df.x.map({'yes': True, 'no': False})", "df.x.notna()"
    ),
    build_table_case(
        "sum_of_text",
        {"shop": ["a", "a", "b"], "units": ["1", "20", "3"]},
        "df['units'] = df['units'].astype(int)\nresult = df.groupby('shop')['units'].sum().reset_index()",
        "df.groupby('shop').units.agg(lambda texts: sum(map(int, texts))).reset_index()",
        "df.groupby('shop').units.sum().astype(int).reset_index()",
    ),
    build_table_case(
        "na_code_read_as_null",
        {"x": ["NA,1", "null,2", "EU,3"]},
        READ.format(", keep_default_na=False"),
        READ.format(", na_filter=False"),
        READ.format("") + ".fillna('NA')",
    ),
    build_table_case(
        "groupby_drops_null_key",
        NULLABLE_ROWS,
        "df.groupby('shop', dropna=False).x.sum().reset_index()",
        "df.groupby(df.shop.fillna('?')).x.sum().reset_index().replace('?', None)",
        "df.groupby(df.shop.ffill()).x.sum().reset_index()",
    ),
    build_table_case(
        "all_null_sum_is_zero",
        {"shop": ["a", "b", "c"], "x": [1.0, None, 0.0]},
        "df.groupby('shop').x.sum(min_count=1).reset_index()",
        "df.groupby('shop').x.sum().where(df.groupby('shop').x.count() > 0).reset_index()",
        "df.groupby('shop').x.sum().replace(0, np.nan).reset_index()",
    ),
    build_column_case(
        "sentinel_kept_as_value",
        [-999.0, -4.0, 8.0],
        "df.x.replace(-999, np.nan)",
        "df.x.where(df.x != -999)",
        "df.x.where(df.x >= 0)",
    ),
    build_column_case(
        "invalid_value_not_blanked",
        [-4.0, 0.0, 8.0],
        "df.x.where(df.x >= 0)",
        "df.x.mask(df.x < 0)",
        "df.x.clip(lower=0)",
    ),
    build_table_case(
        "dropna_too_wide", NULLABLE_ROWS, "df.dropna(subset=['x'])", "df[df.x.notna()]", "df.dropna(how='all')"
    ),
    build_table_case(
        "chained_inplace_does_nothing",
        NULLABLE_ROWS,
        "df['x'] = df['x'].fillna(0)\nresult = df",
        "df.fillna({'x': 0})",
        "column = df['x']\ncolumn.fillna(0, inplace=True)\nresult = df",
    ),
    build_column_case(
        "fill_value_wrong",
        [999.0, None],
        "df.x.fillna(0)",
        "df.x.where(df.x.notna(), 0)",
        "df.x.fillna(999).replace(999, 0)",
    ),
    build_table_case(
        "fill_removed",
        NULLABLE_ROWS,
        "df.fillna({'x': 0}, inplace=True)\nresult = df",
        "df.assign(x=np.nan_to_num(df.x))",
        "df.dropna(subset='x')",
    ),
    build_table_case(
        "incomplete_rows_kept", NULLABLE_ROWS, "df.dropna(subset='x')", "df.query('x == x')", "df.fillna({'x': 0})"
    ),
    build_column_case(
        "key_case_mismatch",
        ["Paid", "PAID", "paid"],
        "df.x.str.lower()",
        "df.x.map(str.casefold)",
        "df.x.replace('Paid', 'paid')",
    ),
    build_column_case(
        "key_padding",
        [" New York", "Rome "],
        "df.x.str.strip()",
        "df.x.str.split().str.join(' ')",
        "df.x.str.replace(' ', '')",
    ),
    build_column_case(
        "replace_pattern_taken_literally",
        ["$5", "€7"],
        "df.x.str.replace('[$€]', '', regex=True)",
        "df.x.str.lstrip('$€')",
        "df.x.str.replace('$', '')",
    ),
    build_column_case(
        "contains_taken_as_pattern",
        ["/a.php", "/xphp", "/b.php?q"],
        "df.x.str.contains('.php', regex=False)",
        "df.x.str.contains('[.]php')",
        "df.x.str.endswith('.php')",
    ),
    build_column_case(
        "unicode_forms_differ",
        ["Orl\u00e9ans", "Orle\u0301ans"],
        "df.x.str.normalize('NFC')",
        "df.x.str.normalize('NFKC')",
        "df.x.str.encode('ascii', 'ignore').str.decode('ascii')",
    ),
    build_column_case(
        "day_month_swapped",
        ["03/04/2025", "01/12/2025"],
        "pd.to_datetime(df.x, dayfirst=True)",
        "pd.to_datetime(df.x, format='%d/%m/%Y')",
        "pd.to_datetime(df.x, format='mixed')",
    ),
    build_column_case(
        "first_format_wins",
        ["2025-03-04", "5 March 2025"],
        "pd.to_datetime(df.x, format='mixed', errors='coerce')",
        "df.x.map(pd.Timestamp)",
        "pd.to_datetime(df.x, errors='coerce').ffill()",
    ),
    build_column_case(
        "utc_day_for_local_day",
        TIMESTAMPS,
        f"{UTC}.dt.tz_convert(tz='America/New_York').dt.day",
        f"{UTC}.map(lambda moment: moment.astimezone('America/New_York').day)",
        f"{UTC}.dt.tz_localize(None).dt.tz_localize('America/New_York').dt.day",
    ),
    build_column_case(
        "fixed_offset_ignores_dst",
        TIMESTAMPS,
        LOCAL_HOUR,
        LOCAL_HOUR_ALTERNATIVE,
        f"({UTC} - pd.Timedelta(hours=4)).dt.hour",
    ),
    build_column_case(
        "wrong_time_zone", TIMESTAMPS, LOCAL_HOUR, LOCAL_HOUR_ALTERNATIVE, f"{UTC}.dt.tz_convert('UTC-05:00').dt.hour"
    ),
    build_column_case(
        "iso_week_calendar_year",
        ["2024-12-30", "2024-01-03"],
        f"{UTC}.dt.strftime('%G-%V')",
        f"{UTC}.map(lambda day: '{{}}-{{:02d}}'.format(*day.isocalendar()))",
        f"{UTC}.dt.strftime('%Y-%W')",
    ),
    build_column_case(
        "seconds_component",
        ["26h", "2h"],
        "pd.to_timedelta(df.x).dt.total_seconds()",
        "pd.to_timedelta(df.x) / pd.Timedelta('1s')",
        "pd.to_timedelta(df.x).dt.days * 86400",
    ),
    build_column_case(
        "period_length_wrong",
        ["2025-01-10", "2025-04-10"],
        f"{UTC} + pd.Timedelta(days=30)",
        f"{UTC} + pd.to_timedelta('720h')",
        f"{UTC} + pd.DateOffset(months=1)",
    ),
    build_column_case(
        "zero_decimal_currency",
        {"x": [500, 500, 500], "currency": ["USD", "JPY", "KRW"]},
        "df.x / np.where(df.currency.isin(['JPY', 'KRW']), 1, 100)",
        "df.x / df.currency.map({'USD': 100, 'JPY': 1, 'KRW': 1})",
        "df.x / np.where(df.currency == 'JPY', 1, 100)",
    ),
    build_column_case(
        "epoch_unit_omitted",
        [1_740_000_000],
        "pd.to_datetime(df.x, unit='s')",
        "pd.to_datetime(df.x * 10**9)",
        "pd.to_datetime(df.x, unit='ms')",
    ),
    build_column_case(
        "datetime_assumed_nanoseconds",
        ["2025-03-04 10:20:30"],
        f"{UTC}.dt.as_unit('s').astype('int64')",
        f"{UTC}.map(pd.Timestamp.timestamp)",
        f"{UTC}.astype('int64') // 10**9 * 1000",
    ),
    build_column_case(
        "cents_truncated",
        [19.99, 0.07],
        "(df.x * 100).round().astype(int)",
        "(df.x * 100 + 0.5).astype(int)",
        "np.ceil(df.x * 100).astype(int)",
    ),
    build_column_case("scale_factor_wrong", [90, 120], "df.x / 60", "df.x.div(60)", "df.x // 60"),
    build_column_case(
        "factor_left_out",
        {"x": [10, 20], "rate": [1.5, 2.0]},
        "df.x * df.rate",
        "df.rate.mul(df.x)",
        "df.x * df.rate.mean()",
    ),
    build_column_case("rounded_wrong_way", [12, 13], "np.ceil(df.x / 6)", "-(-df.x // 6)", "df.x // 6 + 1"),
    build_column_case("rounded_too_coarsely", [1.234, 5.678], "df.x.round(2)", "np.around(df.x, 2)", "df.x"),
]
