select
    trip_id,
    count(*) as payment_count,
    sum(net_cents) as paid_cents
from {{ ref('int_net_payments') }}
group by trip_id
