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

{# There is no LATERAL, but JSON_TABLE may read the row, and so unpack a subquery's sums. #}
{% macro lateral(sums, rows, alias) -%}
LEFT JOIN JSON_TABLE((SELECT JSON_ARRAY({{ sums.values() | join }}) {{ rows }}), '$' COLUMNS (
    {% for name in sums %}{{ between(loop, ", ") }}{{ name }} DOUBLE PATH '$[{{ loop.index0 }}]'{% endfor %}

)) AS {{ alias }} ON 1 = 1
{%- endmacro %}
