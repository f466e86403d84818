{{ config(materialized='ephemeral') }}

select
    trips.trip_id,
    trips.rider_id,
    trips.bike_id,
    trips.start_station_id,
    trips.end_station_id,
    trips.started_at,
    cast(ceil(trips.duration_seconds / 60) as integer) as minutes,
    riders.plan_code
from {{ ref('stg_trips') }} as trips
join {{ ref('stg_riders') }} as riders on trips.rider_id = riders.rider_id
where trips.status in ('completed', 'force_closed')
    and trips.duration_seconds >= 120
    and not riders.is_staff
