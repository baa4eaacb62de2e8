{% macro materialized() %}{% endmacro %}

{# A SELECT with a LIMIT is not merged into the one that reads it. It is stored, and indexed as its joins need. #}
{% macro fence() %} LIMIT 18446744073709551615{% endmacro %}
{# HAVING also keeps a subquery from being merged, but lets a reader's filter through. #}
{% macro view_fence(classes) %} HAVING 1 = 1{% endmacro %}

{% macro once(select, name) %}SELECT * FROM ({{ select }}) AS r{{ d.fence() }}{% endmacro %}

{# A join on an expression scans the whole relation for each row, so the keys have to be stored columns. #}
{% macro keyed(relation, names=("value",)) -%}
(SELECT r.*{% for name in names %}, {{ d.text_key(("r." ~ name) | sql) }} AS {{ name | sql }}_key{% endfor %} FROM {{ relation | sql }} AS r{{ d.fence() }})
{%- endmacro %}
{% macro same_text(column, x) %}{{ column | sql }}_key = {{ d.text_key(x | sql) }}{% endmacro %}

{# Grouping by one string of bytes is nearly twice as fast as by several collated ones. UTF-8 has no byte FE or FF. #}
{% macro group_packs(rows, packs, n, floats) %}
{% set packed = (["label" | sql] + packs[0]) | reject("in", floats) | list %}
SELECT {% for x in floats %}r.{{ x }}, {% endfor %}r.n
    {%- for x in packed %},
    {% set part %}NULLIF(SUBSTRING_INDEX(SUBSTRING_INDEX(r.pack, X'FF', {{ loop.index }}), X'FF', -1), X'FE'){% endset %}
    {{ d.as_text(part) }} AS {{ x }}
    {%- endfor %}

FROM (
    SELECT {% for x in floats %}r.{{ x }}, {% endfor %}{{ n }} AS n,
        CONCAT_WS(X'FF'{% for x in packed %}, IFNULL(CAST(r.{{ x }} AS BINARY), X'FE'){% endfor %}) AS pack
    FROM ({{ rows }}) AS r
    GROUP BY pack{% for x in floats %}, r.{{ x }}{% endfor %}

) AS r
{% endmacro %}

{% macro rows(columns, values, empty) -%}
SELECT {% for name, family in columns.items() %}{{ between(loop, ", ") }}{{ d.as_family(("v." ~ name) | sql, family) }} AS {{ name | sql }}{% endfor %}

FROM {{ d.values(columns | map("sql") | join, values) }}{% if empty %} WHERE 1 = 0{% endif %}{{ d.fence() }}
{%- endmacro %}
{% macro values(names, rows) %}(VALUES {{ rows }}) AS v ({{ names }}){% endmacro %}

{# The JOIN that brings each row one row of `sums`, by name, over `rows` that depend on it. #}
{% macro lateral(sums, rows, alias) -%}
LEFT JOIN LATERAL (
    SELECT {% for name, x in sums.items() %}{{ between(loop, ", ") }}{{ x }} AS {{ name }}{% endfor %}

    FROM {{ rows }}
) AS {{ alias }} ON 1 = 1
{%- endmacro %}
