{# Whether the row with this number is among a share `rate` of all rows.
   Multiples of the golden ratio, less their whole part, spread evenly however the table is sorted. They need
   no random function, which differs between engines and does not take a seed on all of them. #}
{% macro is_drawn(number, rate) -%}
({{ d.as_integer(number) }} % 14930352 * 9227465) % 14930352 < 14930352 * {{ rate }}
{%- endmacro %}
