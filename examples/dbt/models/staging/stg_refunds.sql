select
    refund_id,
    payment_id,
    amount_cents as refund_cents
from {{ ref('raw_refunds') }}
