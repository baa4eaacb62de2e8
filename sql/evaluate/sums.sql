{# What the sums over scored rows are made of. `levels` part the bands of probability. #}
{% from "common/formulas.sql" import reaches, valid_weight %}
{% set epsilon = 2.220446049250313e-16 %}

{# How many of `levels` a probability reaches. #}
{% macro band(p) -%}
CASE{% for level in levels %} WHEN NOT ({{ reaches(p, level) }}) THEN {{ loop.index0 }}{% endfor %}
 ELSE {{ levels | length }} END
{%- endmacro %}

{# PostgreSQL raises where a product underflows. #}
{% macro times(p, x) -%}
CASE WHEN {{ p | sql }} > {{ 1e-30 | double }} THEN {{ p | sql }} * {{ x | sql }} ELSE {{ 0 | double }} END
{%- endmacro %}

{% macro clipped(p) %}{{ d.least([d.greatest([p | sql, epsilon | double]), (1 - epsilon) | double]) }}{% endmacro %}

{% macro step(steps, share) -%}
{% set x %}{{ steps }} * {{ share | sql }} + {{ 1e-9 | double }}{% endset %}{{ d.floor(x) }}
{%- endmacro %}

{# Whether the scored row `r` is counted, has no label, or has a bad weight. #}
{% macro part() -%}
{% set part -%}
CASE WHEN r.actual IS NULL THEN 'skipped' WHEN {{ valid_weight("r.w" | sql) }} THEN 'cell' ELSE 'invalid' END
{%- endset %}
{{ d.as_text(part) }}
{%- endmacro %}
