with months as (
    select
        trip_month,
        count(distinct rider_id) as rider_count,
        {{ convert_cents('sum(billed_cents)') }} as billed,
        {{ convert_cents('sum(paid_cents)') }} as paid
    from {{ ref('fct_invoices') }}
    group by trip_month
)

select
    trip_month,
    rider_count,
    billed,
    paid,
    round(sum(billed) over (order by trip_month), 2) as billed_to_date
from months
