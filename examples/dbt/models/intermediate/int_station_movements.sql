select start_station_id as station_id, -1 as bike_change
from {{ ref('int_billable_trips') }}

union all

select end_station_id as station_id, 1 as bike_change
from {{ ref('int_billable_trips') }}
where end_station_id is not null
