select
    stations.district,
    stations.station_size,
    count(*) as movement_count,
    sum(movements.bike_change) as net_bike_change
from {{ ref('int_station_movements') }} as movements
join {{ ref('stg_stations') }} as stations on movements.station_id = stations.station_id
group by stations.district, stations.station_size
