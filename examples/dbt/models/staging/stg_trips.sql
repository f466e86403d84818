select distinct
    trip_id,
    rider_id,
    bike_id,
    start_station_id,
    end_station_id,
    started_at,
    duration_seconds,
    lower(trim(status)) as status
from {{ ref('raw_trips') }}
