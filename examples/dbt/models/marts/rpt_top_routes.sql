with routes as (
    select
        start_district,
        end_district,
        count(*) as trip_count,
        round(avg(minutes), 1) as mean_minutes
    from {{ ref('fct_trips') }}
    group by start_district, end_district
)

select start_district, end_district, trip_count, mean_minutes
from routes
qualify row_number() over (partition by start_district order by trip_count desc, end_district) <= 3
