select
    bikes.bike_model,
    sum(trips.minutes) as total_minutes,
    count(damage.trip_id) as damaged_trip_count,
    sum(case when damage.worst_severity >= 4 then 1 else 0 end) as severe_trip_count,
    coalesce(sum(damage.repair_cents), 0) as repair_cents
from {{ ref('fct_trips') }} as trips
join {{ ref('stg_bikes') }} as bikes on trips.bike_id = bikes.bike_id
left join {{ ref('int_trip_damage') }} as damage on trips.trip_id = damage.trip_id
group by bikes.bike_model
