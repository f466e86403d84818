with rider_months as (
    select
        rider_id,
        plan_code,
        trip_month,
        sum(fare_cents) as fare_cents,
        sum(paid_cents) as paid_cents
    from {{ ref('fct_trips') }}
    group by rider_id, plan_code, trip_month
)

select
    rider_months.rider_id,
    rider_months.trip_month,
    rider_months.plan_code,
    rider_months.fare_cents + plans.monthly_fee_cents as billed_cents,
    rider_months.paid_cents
from rider_months
join {{ ref('stg_plans') }} as plans on rider_months.plan_code = plans.plan_code
