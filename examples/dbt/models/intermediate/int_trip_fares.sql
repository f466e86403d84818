with trips as (
    select * from {{ ref('int_billable_trips') }}
),

plans as (
    select * from {{ ref('stg_plans') }}
)

select
    trips.trip_id,
    plans.unlock_fee_cents
        + greatest(trips.minutes - plans.free_minutes, 0) * plans.minute_fee_cents
        + case when trips.end_station_id is null then 500 else 0 end as fare_cents
from trips
join plans on trips.plan_code = plans.plan_code
