with late as (
  select *, cast(julianday(returned) - julianday(due) as integer) as days_late
  from current_loans
),
/* one row per loan, or the join below fans out */
paid as (
  select loan_id, sum(cents) / 100.0 as paid
  from payments
  where status = 'ok'
  group by loan_id
)
select l.loan_id, l.reader_id, l.branch, l.days_late,
       case when l.days_late > 3 then l.days_late * 0.25 else 0 end as fine,  -- three days' grace
       coalesce(p.paid, 0) as paid
from late l
left join paid p on p.loan_id = l.loan_id
