{{ config(materialized='ephemeral') }}

select
    payment_id,
    sum(refund_cents) as refund_cents
from {{ ref('stg_refunds') }}
group by payment_id
