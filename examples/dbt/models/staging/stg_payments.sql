select
    payment_id,
    trip_id,
    method as payment_method,
    status,
    amount_cents
from {{ ref('raw_payments') }}
