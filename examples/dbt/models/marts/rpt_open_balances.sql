with balances as (
    select
        rider_id,
        plan_code,
        sum(billed_cents - paid_cents) as balance_cents
    from {{ ref('fct_invoices') }}
    group by rider_id, plan_code
    having sum(billed_cents - paid_cents) > 1000
)

select
    plan_code,
    count(*) as rider_count,
    sum(balance_cents) as balance_cents,
    max(balance_cents) as largest_balance_cents
from balances
group by plan_code
