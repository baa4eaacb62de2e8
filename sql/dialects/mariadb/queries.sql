{# A derived table takes no list of column names. #}
{% macro values(names, rows) -%}
(WITH sqlnb_values ({{ names }}) AS (VALUES {{ rows }}) SELECT * FROM sqlnb_values) AS v
{%- endmacro %}

{# Only a recursive CTE is computed once. Any other is run anew in each place that reads it. #}
{% macro with_once() %}WITH RECURSIVE{% endmacro %}
{% macro once(select, name) -%}
SELECT * FROM ({{ select }}) AS r UNION ALL SELECT * FROM {{ name | sql }} WHERE 1 = 0
{%- endmacro %}

{# With the keyed relation first, the join would have no index, and there are no hash joins by default. #}
{% macro keyed_join() %}STRAIGHT_JOIN{% endmacro %}

{# There is no LATERAL. A row's sums are a JSON array in the row itself, after the amount that multiplies them. #}
{% macro _item(alias, position) %}CAST(JSON_VALUE(r.{{ alias }}, '$[{{ position }}]') AS DOUBLE){% endmacro %}
{% macro lateral_sum(alias, name, position) %}({{ _item(alias, 0) }} * {{ _item(alias, position + 1) }}){% endmacro %}
