{{ config(materialized='ephemeral') }}

select
    payments.payment_id,
    payments.trip_id,
    payments.payment_method,
    payments.amount_cents - coalesce(refunds.refund_cents, 0) as net_cents
from {{ ref('stg_payments') }} as payments
left join {{ ref('int_refund_totals') }} as refunds on payments.payment_id = refunds.payment_id
where payments.status in ('settled', 'captured')
