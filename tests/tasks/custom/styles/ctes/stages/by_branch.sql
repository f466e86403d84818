with totals as (
  select branch,
         count(*) as loans,
         count(distinct reader_id) as readers,
         sum(fine - paid) as owed,
         1.0 * sum(case when days_late > 0 then 1 else 0 end) / count(*) as late_share
  from fines
  group by 1
)
select b.name, t.loans, t.readers, t.owed, t.late_share
from totals t
join branches b using (branch)
