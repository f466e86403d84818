-- who gets a reminder letter
with owing as (
  select reader_id, sum(fine) as fines, sum(paid) as paid, max(days_late) as worst
  from fines
  group by reader_id
  having sum(fine) >= 2
)
select reader_id, fines - paid as owed, worst
from owing
