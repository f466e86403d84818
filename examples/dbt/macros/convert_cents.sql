{% macro convert_cents(expression) -%}
    round(({{ expression }}) / 100, 2)
{%- endmacro %}
