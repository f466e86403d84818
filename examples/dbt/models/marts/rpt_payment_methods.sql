{% set payment_methods = ['card', 'wallet', 'voucher'] %}

select
    trips.trip_month,
    {%- for method in payment_methods %}
    sum(case when payments.payment_method = '{{ method }}' then payments.net_cents else 0 end) as {{ method }}_cents,
    {%- endfor %}
    count(distinct trips.trip_id) as paid_trip_count
from {{ ref('fct_trips') }} as trips
join {{ ref('int_net_payments') }} as payments on trips.trip_id = payments.trip_id
group by trips.trip_month
