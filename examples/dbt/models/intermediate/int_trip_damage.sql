select
    trip_id,
    max(severity) as worst_severity,
    sum(repair_cents) as repair_cents
from {{ ref('stg_damage_reports') }}
where severity >= 2
group by trip_id
