"""Cases for the aggregation and windows families."""

from tests.faults.pandas.cases.builders import build_column_case, build_table_case

VISITS = {
    "shop": ["a", "a", "a", "a", "b"],
    "day": [1, 1, 2, 2, 1],
    "user": ["u", "v", "u", "u", "u"],
    "spent": [5.0, 5.0, 8.0, None, 3.0],
}
USERS = "df.groupby('shop', as_index=False).agg(users=('user', 'nunique'))"
USERS_ALTERNATIVE = "df.drop_duplicates(['shop', 'user']).groupby('shop').size().reset_index(name='users')"
METERS = {"meter": ["a", "a", "a", "a", "b", "b"], "day": [1, 2, 3, 9, 1, 2], "x": [1.0, 2.0, 4.0, 8.0, 16.0, 32.0]}
SHUFFLED = {"day": [3, 1, 2], "x": [2, 7, 4]}
DATED = "df.set_index(pd.to_datetime(df.day, unit='D')).x"
SPARSE = {"day": [1, 2, 3, 9], "x": [1.0, 2.0, 4.0, 8.0]}

CASES = [
    build_table_case(
        "mean_of_means",
        {"room": ["a", "a"], "mean": [2.0, 6.0], "n": [3, 1]},
        "df['total'] = df['mean'] * df['n']\n"
        "rooms = df.groupby('room').agg(total=('total', 'sum'), n=('n', 'sum'))\n"
        "result = (rooms['total'] / rooms['n']).reset_index(name='mean')",
        "df.loc[df.index.repeat(df.n)].groupby('room', as_index=False)['mean'].mean()",
        "df.groupby('room', as_index=False)['mean'].median()",
    ),
    build_table_case(
        "pivot_averages_by_default",
        VISITS,
        "df.pivot_table(index='shop', columns='user', values='spent', aggfunc='sum').reset_index()",
        "df.groupby(['shop', 'user']).spent.sum().unstack().reset_index()",
        "df.pivot_table(index='shop', columns='user', values='spent', aggfunc='max').reset_index()",
    ),
    build_table_case(
        "distinct_counts_added",
        {**VISITS, "user": ["u", "v", "u", "w", "u"]},
        USERS.replace("df", "df[['shop', 'day', 'user']]"),
        USERS_ALTERNATIVE,
        "df.groupby(['shop', 'day']).user.nunique().groupby('shop').max().reset_index(name='users')",
    ),
    build_table_case(
        "aggregate_swapped",
        VISITS,
        "df.groupby('shop', as_index=False).agg({'spent': 'sum'})",
        "df.pivot_table('spent', 'shop', aggfunc='sum').reset_index()",
        "(df.groupby('shop').spent.mean() * df.groupby('shop').size()).reset_index(name='spent')",
    ),
    build_table_case(
        "repeats_counted",
        VISITS,
        USERS,
        USERS_ALTERNATIVE,
        "df.drop_duplicates().groupby('shop').size().reset_index(name='users')",
    ),
    build_table_case(
        "gaps_counted",
        VISITS,
        "df.groupby('shop')['spent'].count().reset_index()",
        "df.spent.notna().groupby(df.shop).sum().reset_index()",
        "df.groupby('shop').spent.nunique().reset_index()",
    ),
    build_column_case(
        "group_key_dropped",
        VISITS,
        "df.groupby(['shop', 'day']).spent.transform('sum')",
        "df.spent.groupby(df.shop + df.day.astype(str)).transform('sum')",
        "df.groupby(['shop', 'user']).spent.transform('sum')",
    ),
    build_column_case(
        "sign_flipped",
        {"x": [10, 3], "credit": [4, 5]},
        "df.x - df.credit",
        "df.x.sub(df.credit)",
        "(df.x - df.credit).abs()",
    ),
    build_column_case("clip_removed", [-2, 5], "df.x.clip(lower=0)", "np.maximum(df.x, 0)", "df.x.abs()"),
    build_column_case("abs_removed", [-2, 5], "abs(df.x)", "df.x * np.sign(df.x)", "-df.x"),
    build_column_case(
        "fill_crosses_groups",
        {**METERS, "x": [1.0, None, 4.0, None, None, 32.0]},
        "df.groupby('meter').x.ffill()",
        "df.groupby('meter').x.transform(lambda x: x.ffill())",
        "df.groupby('meter').x.bfill()",
    ),
    build_column_case(
        "shift_crosses_groups",
        METERS,
        "df.groupby('meter')['x'].diff()",
        "df.x.diff().where(df.meter == df.meter.shift())",
        "df.groupby('meter').x.diff().fillna(0)",
    ),
    build_column_case(
        "running_total_crosses_groups",
        METERS,
        "df.groupby(by='meter').x.cumsum()",
        "df.groupby('meter').x.expanding().sum().droplevel(0)",
        "df.groupby('meter').x.transform('sum')",
    ),
    build_column_case(
        "rolling_rows_not_days",
        SPARSE,
        f"{DATED}.rolling('2D').sum().to_numpy()",
        "[df.x[df.day.between(day - 1, day)].sum() for day in df.day]",
        f"{DATED}.rolling('2D', closed='both').sum().to_numpy()",
    ),
    build_column_case(
        "window_length_wrong",
        SPARSE,
        "df.x.rolling(window=2).sum()",
        "df.x + df.x.shift()",
        "df.x.rolling(3, min_periods=2).sum()",
    ),
    build_table_case(
        "window_unsorted",
        SHUFFLED,
        "df.sort_values('day', inplace=True)\nresult = df.assign(y=df.x.cumsum())",
        "df.assign(y=[df.x[df.day <= day].sum() for day in df.day])",
        "df.assign(y=df.x.cumsum()).sort_values('day')",
    ),
    build_table_case(
        "sort_direction_flipped",
        SHUFFLED,
        "df.sort_values('x', ascending=False).head(2)",
        "df.nlargest(2, 'x')",
        "df.head(2).sort_values('x', ascending=False)",
    ),
]
