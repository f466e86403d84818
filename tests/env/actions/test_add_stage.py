"""Each repair written as code from its ticket alone, with none of the reference's operations."""

import pytest

from tests.env.scenario_steps import TABLE_TASK_IDS, apply_action

PARSE_DATES_CODE = """
def dates(column):
    day_first = column.str.match(r"\\d\\d[-.]")
    parse = lambda part, first: pd.to_datetime(part, format="mixed", dayfirst=first)
    return pd.concat([parse(column[day_first], True), parse(column[~day_first], False)])
"""
REPAIRS = {
    "incident_easy": {
        "users": "df = df.astype({'user_id': 'int32', 'age': 'Int64', 'salary': float})\n"
        "result = df.fillna({'salary': df.salary.mean()})"
    },
    "incident_medium": {
        "orders": "df.columns = df.columns.str.replace('Id', '_id')\n"
        "result = df.astype({'order_amount': float}).groupby('order_id').last()"
    },
    "incident_hard": {
        "orders": "result = df.astype({'cust_id': int, 'order_total': float})\n"
        "result = result.rename(columns={'cust_id': 'customer_id'})",
        "orders_enriched": "result = orders.merge(customers, how='left')",
    },
    "incident_cascade": {
        "events": "result = df.assign(event_type=df.event_type.str.strip().astype('category'))",
        "sessions": "result = df.dropna().astype({'user_id': int, 'session_duration': float})",
        "user_summary": "result = events.merge(sessions)",
    },
    "quality_easy": {
        "contacts": "result = df.drop_duplicates().fillna({'email': 'unknown@example.com', 'phone': 'N/A'})"
    },
    "quality_medium": {
        "sales": "df['revenue'] = df.revenue.str.replace('[$,]', '', regex=True).astype(float)\n"
        "df['date'] = dates(df.date).dt.strftime('%Y-%m-%d')\n"
        "result = df.drop_duplicates('transaction_id').query('quantity >= 0')"
    },
    "quality_hard": {
        "appointments": "df['appointment_date'] = dates(df.appointment_date).astype(str)\n"
        "df['created_timestamp'] = dates(df.created_timestamp).map(pd.Timestamp.isoformat)\n"
        "df['status'] = df.status.str.lower().str.replace(' ', '_').replace('cancled', 'cancelled')\n"
        "names = {'c': 'cardiology', 'o': 'orthopedics', 'n': 'neurology', 'p': 'pediatrics', 'k': 'pediatrics'}\n"
        "df['department'] = df.department.str[0].str.lower().map(names)\n"
        "result = df[df.age.between(0, 130)].drop_duplicates('appointment_id').dropna()"
    },
    "clean_easy": {
        "customers": "df = df.astype({'age': float, 'spend': float})\n"
        "result = df.fillna({'age': df.age.median(), 'spend': df.spend.mean(), 'city': 'Unknown'}).astype({'age': int})"
    },
    "clean_medium": {
        "orders": "df = df.fillna({'quantity': 1, 'currency': df.currency.mode()[0]}).astype({'quantity': int})\n"
        "df = df.assign(country=df.country.str.upper().str.strip(), order_date=dates(df.order_date))\n"
        "result = df.drop_duplicates()"
    },
    "clean_hard": {
        "merged": "low, high = np.percentile(orders.amount, [25, 75])\n"
        "result = orders[orders.amount.between(low - 1.5 * (high - low), high + 1.5 * (high - low))].merge(customers)\n"
        "result['order_date'] = pd.to_datetime(result.order_date)\n"
        "result['order_year'] = result.order_date.dt.year"
    },
    "clean_drift": {
        "transactions": "df = df.astype({'amount': float}).fillna({'region': 'unknown'})\n"
        "df = df.assign(category=df.category.str.strip().str.lower(), event_date=dates(df.event_date))\n"
        "result = df[df.amount.between(0, 1000)].drop_duplicates()"
    },
}


@pytest.mark.parametrize("task_id", TABLE_TASK_IDS)
def test_repair_written_as_code_solves(env, task_id):
    tables = env.reset(task_id, 7).tables
    for table, code in REPAIRS[task_id].items():
        if table in tables:
            apply_action(env, "submit_fix", stage_id=f"load_{table}", fixed_code=PARSE_DATES_CODE + code)
        else:
            apply_action(env, "add_stage", table=table, code=code)
    assert env.grade().solved


@pytest.mark.parametrize("task_id", ["sql_easy", "sql_medium", "sql_hard"])
def test_complete_script_in_the_first_stage_solves(env, task_id):
    env.reset(task_id)
    script = ";\n".join(action["sql"] for action in env.task.reference_actions)
    assert apply_action(env, "submit_fix", stage_id="load_database", fixed_code=script).current_score == 1.0
