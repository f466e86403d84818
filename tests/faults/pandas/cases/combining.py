"""Cases for the joins, deduplication, incremental and schema drift families."""

from tests.faults.pandas.cases.builders import build_column_case, build_table_case

ORDERS = {"buyer_id": [1, 2, 9], "seller_id": [2, 1, 1], "amount": [10, 20, None]}
ACCOUNTS = {"buyer_id": [1, 2, 3], "tier": ["gold", None, "basic"]}
WITH_TIER = "df.assign(tier=df.buyer_id.map(accounts.set_index('buyer_id').tier))"
VERSIONS = {
    "key": ["a", "a", "b", "b", "c", "c"],
    "version": [2, 1, 1, 2, 1, 2],
    "owner": [None, "x", "x", "y", "z", "z"],
    "op": ["set", "set", "set", "set", "set", "delete"],
}
LATEST = "df.sort_values('version').drop_duplicates('key', keep='last')"
LATEST_ALTERNATIVE = "df.loc[df.groupby('key').version.idxmax()]"
SALES = {"at": [5, 6], "currency": ["EUR", "GBP"]}
RATES = {"at": [1, 2, 4, 7], "currency": ["EUR", "GBP", "GBP", "GBP"], "rate": [1.1, 1.2, 1.3, 1.4]}
AS_OF = "pd.merge_asof(df, rates, on='at', by='currency')"
AS_OF_ALTERNATIVE = (
    "pairs = df.merge(rates, on='currency', suffixes=('', '_quoted')).query('at_quoted <= at')\n"
    "result = pairs.sort_values('at_quoted').groupby('currency').tail(1).drop(columns='at_quoted')"
)
REPLAYED = {"event": [1, 1, 2], "amount": [5, 5, 5], "load": [1, 2, 2]}
SIZES = ["S", "M", "L"]
SIZE_NAMES = "df.x.map({'S': 'small', 'M': 'medium', 'L': 'large'})"
SIZE_NAMES_ALTERNATIVE = "df.x.replace(['S', 'M', 'L'], ['small', 'medium', 'large'])"

CASES = [
    build_table_case(
        "wrong_join_key",
        ORDERS,
        "df[['buyer_id', 'seller_id']].merge(accounts, on='buyer_id', how='left')",
        f"{WITH_TIER}.drop(columns='amount')",
        "df[['buyer_id', 'seller_id']].assign(tier=accounts.tier)",
        accounts=ACCOUNTS,
    ),
    build_table_case(
        "partial_composite_key",
        {"tenant": ["a", "b"], "user_id": [1, 1]},
        "pd.merge(df, users, on=['tenant', 'user_id'])",
        "df.join(users.set_index(['tenant', 'user_id']), on=['tenant', 'user_id'])",
        "df.merge(users.drop(columns='tenant').drop_duplicates('user_id'))",
        users={"tenant": ["a", "b"], "user_id": [1, 1], "plan": ["free", "pro"]},
    ),
    build_table_case(
        "null_keys_match",
        {"ref": ["a", None]},
        "df.merge(payments.dropna(subset=['ref']), on='ref', how='left')",
        "df.merge(payments.query('ref == ref'), how='left')",
        "df.dropna().merge(payments, on='ref', how='left')",
        payments={"ref": ["a", None, None], "paid": [1, 2, 3]},
    ),
    build_table_case(
        "inner_join_drops_orphans",
        ORDERS,
        "df.merge(accounts, 'left', 'buyer_id')",
        WITH_TIER,
        "df.merge(accounts, how='outer')",
        accounts=ACCOUNTS,
    ),
    build_table_case(
        "outer_join_adds_rows",
        ORDERS,
        "pd.merge(df, accounts, how='left')",
        WITH_TIER,
        "df.merge(accounts, how='outer').dropna(subset='amount')",
        accounts=ACCOUNTS,
    ),
    build_table_case(
        "left_join_keeps_unmatched",
        ORDERS,
        "df.merge(accounts)",
        f"{WITH_TIER}[df.buyer_id.isin(accounts.buyer_id)]",
        f"{WITH_TIER}.dropna(subset='tier')",
        accounts=ACCOUNTS,
    ),
    build_table_case(
        "left_join_loses_other_side",
        ORDERS,
        "df.merge(accounts, how='outer')",
        f"pd.concat([{WITH_TIER}, accounts[~accounts.buyer_id.isin(df.buyer_id)]])",
        "df.merge(accounts, how='right')",
        accounts=ACCOUNTS,
    ),
    build_table_case(
        "asof_without_group",
        SALES,
        AS_OF,
        AS_OF_ALTERNATIVE,
        "df.assign(rate=df.currency.map(rates.groupby('currency').rate.last()))",
        rates=RATES,
    ),
    build_table_case(
        "asof_looks_ahead",
        SALES,
        AS_OF,
        AS_OF_ALTERNATIVE,
        "pd.merge_asof(df, rates, on='at', by='currency', direction='forward')",
        rates=RATES,
    ),
    build_table_case(
        "dedup_keeps_stale", VERSIONS, LATEST, LATEST_ALTERNATIVE, "df.drop_duplicates('key', keep='first')"
    ),
    build_table_case(
        "dedup_keeps_wrong_end", VERSIONS, LATEST, LATEST_ALTERNATIVE, "df.drop_duplicates('key', keep='last')"
    ),
    build_table_case(
        "last_stitches_rows",
        VERSIONS,
        LATEST,
        LATEST_ALTERNATIVE,
        "df.sort_values('version', ascending=False).groupby('key', as_index=False).first()",
    ),
    build_table_case("dedup_removed", VERSIONS, LATEST, LATEST_ALTERNATIVE, "df.drop_duplicates()"),
    build_table_case(
        "dedup_includes_load_column",
        REPLAYED,
        "df.drop_duplicates(subset=['event']).drop(columns='load')",
        "df.drop(columns='load').drop_duplicates()",
        "df[df.load == 1].drop(columns='load')",
    ),
    build_table_case(
        "dedup_key_too_narrow",
        {"meter": ["a", "a", "a", "b"], "hour": [1, 1, 2, 1]},
        "df.drop_duplicates(['meter', 'hour'])",
        "df[~df.duplicated()]",
        "df",
    ),
    build_table_case(
        "overlap_appended_twice",
        {"key": [1, 2], "amount": [5, 6]},
        "pd.concat([df[~df.key.isin(fresh.key)], fresh])",
        "fresh.set_index('key').combine_first(df.set_index('key')).reset_index()",
        "pd.concat([df, fresh]).drop_duplicates()",
        fresh={"key": [2, 3], "amount": [7, 8]},
    ),
    build_table_case(
        "deletes_filtered_too_early",
        VERSIONS,
        f"latest = {LATEST}\nresult = latest[latest['op'] != 'delete']",
        f"{LATEST_ALTERNATIVE}.query('op == \"set\"')",
        LATEST,
    ),
    build_table_case(
        "rename_misses",
        {"gross": [5, 6]},
        "df.rename(columns={'gross': 'premium'}).reindex(columns=['premium'])",
        "pd.DataFrame({'premium': df.gross})",
        "df.reindex(columns=['premium'], fill_value=0)",
    ),
    build_table_case(
        "concat_splits_column",
        {"quantity": [1]},
        "partner = partner.rename(columns={'qty': 'quantity'})\nresult = pd.concat([df, partner])",
        "pd.concat([df, partner.set_axis(df.columns, axis=1)])",
        "pd.concat([df, partner])[['quantity']].fillna(0)",
        partner={"qty": [2]},
    ),
    build_column_case(
        "new_category_unmapped",
        SIZES,
        SIZE_NAMES,
        SIZE_NAMES_ALTERNATIVE,
        "df.x.map({'S': 'small', 'M': 'medium'}).fillna('other')",
    ),
    build_column_case(
        "mapped_values_swapped",
        SIZES,
        SIZE_NAMES,
        SIZE_NAMES_ALTERNATIVE,
        "df.x.map({'S': 'small', 'M': 'medium', 'L': 'medium'})",
    ),
]
