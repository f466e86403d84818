select
    station_id,
    district,
    case when dock_count >= 20 then 'large' else 'small' end as station_size
from {{ ref('raw_stations') }}
