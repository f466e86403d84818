select
    plan_code,
    monthly_fee_cents,
    unlock_fee_cents,
    minute_fee_cents,
    free_minutes
from {{ ref('raw_plans') }}
