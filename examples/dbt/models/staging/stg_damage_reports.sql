select
    report_id,
    trip_id,
    severity,
    coalesce(repair_cents, 0) as repair_cents
from {{ ref('raw_damage_reports') }}
