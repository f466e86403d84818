-- a renewal is logged as a new version of the loan
with ranked as (
  select *,
         row_number() over (partition by loan_id order by version desc) as rn
  from loans
),
latest as (
  select * from ranked where rn = 1
)
select loan_id
     , reader_id
     , upper(trim(branch)) as branch
     , due
     , coalesce(returned, '2025-07-01') as returned  -- still out at the cut-off
from latest
where kind <> 'staff'
