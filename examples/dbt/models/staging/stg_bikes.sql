select
    bike_id,
    lower(model) as bike_model
from {{ ref('raw_bikes') }}
