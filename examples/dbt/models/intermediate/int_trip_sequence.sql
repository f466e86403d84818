select
    trip_id,
    row_number() over (partition by rider_id order by started_at) as trip_number,
    cast(started_at as date)
        - lag(cast(started_at as date)) over (partition by rider_id order by started_at) as days_since_previous
from {{ ref('int_billable_trips') }}
