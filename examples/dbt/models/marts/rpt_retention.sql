select
    trips.plan_code,
    sum(case when sequence.trip_number = 1 then 1 else 0 end) as first_trip_count,
    sum(case when sequence.days_since_previous <= 7 then 1 else 0 end) as weekly_return_count,
    round(avg(sequence.days_since_previous), 2) as mean_days_between_trips
from {{ ref('fct_trips') }} as trips
join {{ ref('int_trip_sequence') }} as sequence on trips.trip_id = sequence.trip_id
group by trips.plan_code
