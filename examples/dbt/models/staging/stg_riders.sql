select
    rider_id,
    lower(trim(plan_code)) as plan_code,
    joined_on,
    coalesce(signup_channel, 'unknown') as signup_channel,
    is_staff
from {{ ref('raw_riders') }}
