select
    trips.trip_id,
    trips.rider_id,
    trips.bike_id,
    trips.plan_code,
    cast(date_trunc('month', trips.started_at) as date) as trip_month,
    trips.minutes,
    routes.start_district,
    routes.end_district,
    fares.fare_cents,
    coalesce(payments.paid_cents, 0) as paid_cents
from {{ ref('int_billable_trips') }} as trips
join {{ ref('int_trip_routes') }} as routes on trips.trip_id = routes.trip_id
join {{ ref('int_trip_fares') }} as fares on trips.trip_id = fares.trip_id
left join {{ ref('int_trip_payments') }} as payments on trips.trip_id = payments.trip_id
