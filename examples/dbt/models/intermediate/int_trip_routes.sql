select
    trips.trip_id,
    origins.district as start_district,
    coalesce(destinations.district, 'Undocked') as end_district
from {{ ref('int_billable_trips') }} as trips
join {{ ref('stg_stations') }} as origins on trips.start_station_id = origins.station_id
left join {{ ref('stg_stations') }} as destinations on trips.end_station_id = destinations.station_id
