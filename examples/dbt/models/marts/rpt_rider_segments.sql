select
    signup_channel,
    case
        when trip_count >= 8 then 'frequent'
        when trip_count > 0 then 'occasional'
        else 'inactive'
    end as segment,
    count(*) as rider_count,
    sum(total_minutes) as total_minutes
from {{ ref('dim_riders') }}
group by signup_channel, segment
