select
    riders.rider_id,
    riders.plan_code,
    riders.signup_channel,
    count(trips.trip_id) as trip_count,
    coalesce(sum(trips.minutes), 0) as total_minutes
from {{ ref('stg_riders') }} as riders
left join {{ ref('fct_trips') }} as trips on riders.rider_id = trips.rider_id
where not riders.is_staff
group by riders.rider_id, riders.plan_code, riders.signup_channel
