"""Cases for the filters and index alignment families."""

from tests.faults.pandas.cases.builders import build_column_case, build_table_case

ORDERS = {"state": ["void", "paid", "sent", "paid", "open"], "amount": [80, 50, 49.5, 120, 20]}
LARGE_PAID = "df[df.amount >= 50].query('state == \"paid\"')"

CASES = [
    build_table_case(
        "boundary_off_by_one", ORDERS, "df.query('amount >= 50')", "df[~df.amount.lt(50)]", "df.query('amount > 49')"
    ),
    build_table_case(
        "threshold_changed",
        ORDERS,
        "LARGE = 50\nresult = df.query('amount >= @LARGE')",
        "df[df.amount.ge(50)]",
        "df[df.amount > 50]",
    ),
    build_column_case(
        "bin_edges_wrong_side",
        [0, 10, 15],
        "pd.cut(df.x, [0, 10, 20], right=False, labels=False)",
        "df.x // 10",
        "pd.cut(df.x, [0, 10, 20], include_lowest=True, labels=False)",
    ),
    build_table_case(
        "filter_removed",
        ORDERS,
        "df.loc[df.state != 'void']",
        "df.drop(df.index[df.state == 'void'])",
        "df[df.state == 'paid']",
    ),
    build_table_case(
        "filter_condition_dropped",
        ORDERS,
        "df[(df.state == 'paid') & (df.amount >= 50) | (df.amount < 30)]",
        f"pd.concat([{LARGE_PAID}, df[df.amount < 30]])",
        "df[(df.state == 'paid') & ((df.amount >= 50) | (df.amount < 30))]",
    ),
    build_table_case(
        "and_or_swapped", ORDERS, "df.query(\"state == 'paid' and amount >= 50\")", LARGE_PAID, "df[df.amount >= 50]"
    ),
    build_table_case(
        "list_member_missing",
        ORDERS,
        "df[df.state.isin(['paid', 'sent'])]",
        "df[df.state.str.fullmatch('paid|sent')]",
        "df[df.state != 'void']",
    ),
    build_table_case(
        "special_case_removed",
        ORDERS,
        "df.loc[df.state == 'void', 'amount'] = 0\nresult = df",
        "df.assign(amount=df.amount * df.state.ne('void'))",
        "df[df.state != 'void']",
    ),
    build_table_case(
        "assign_after_reset",
        ORDERS,
        "result = df[df.state != 'void']\nresult['whole'] = result.amount.floordiv(1)",
        "df[df.state != 'void'].assign(whole=df.amount // 1)",
        "df[df.state != 'void'].reset_index(drop=True).assign(whole=df.amount // 1)",
    ),
    build_table_case(
        "values_after_sort",
        ORDERS,
        "df['running'] = df.sort_values('amount').amount.cumsum()\nresult = df",
        "df.sort_values('amount').assign(running=lambda rows: rows.amount.cumsum())",
        "df.assign(running=df.amount.cumsum())",
    ),
    build_table_case(
        "drop_by_repeated_label",
        ORDERS,
        "both = pd.concat([df, more], ignore_index=True)\nresult = both.drop(both[both.state == 'void'].index)",
        "pd.concat([df, more]).query('state != \"void\"')",
        "both = pd.concat([df, more])\nresult = both.drop(both[both.state == 'void'].index).reset_index(drop=True)",
        more={"state": ["paid"], "amount": [7.0]},
    ),
    build_table_case(
        "mask_from_other_frame",
        {"user": ["a", "b", "b"]},
        "df[df['user'].isin(users.loc[users.active == 1, 'user'])]",
        "df.merge(users.query('active == 1'))[['user']]",
        "df[users.active.to_numpy() == 1]",
        users={"user": ["b", "a", "c"], "active": [1, 0, 0]},
    ),
]
