{% macro materialized() %}{% endmacro %}

{# A SELECT with a LIMIT is not merged into the one that reads it. It is stored, and indexed as its joins need. #}
{% macro barrier() %} LIMIT 18446744073709551615{% endmacro %}
{# HAVING also keeps a subquery from being merged, but lets a reader's filter through. #}
{% macro view_barrier(classes) %} HAVING 1 = 1{% endmacro %}

{% macro once(select, name) %}SELECT * FROM ({{ select }}) AS r{{ d.barrier() }}{% endmacro %}

{# A join on an expression scans the whole relation for each row, so the keys have to be stored columns. #}
{% macro keyed(relation, names=("value",)) -%}
(SELECT r.*{% for name in names %}, {{ d.text_key(("r." ~ name) | sql) }} AS {{ name | sql }}_key{% endfor %}
 FROM {{ relation | sql }} AS r{{ d.barrier() }})
{%- endmacro %}
{% macro same_text(column, x) %}{{ column | sql }}_key = {{ d.text_key(x | sql) }}{% endmacro %}

{# Grouping by one string of bytes is nearly twice as fast as by several collated ones. UTF-8 has no byte FE or FF. #}
{% macro group_by_one_key(rows, pack, n, floats) %}
{% set packed = (["label" | sql] + pack) | reject("in", floats) | list %}
SELECT {% for x in floats %}r.{{ x }}, {% endfor %}r.n
    {%- for x in packed %},
    {% set part -%}
        NULLIF(SUBSTRING_INDEX(SUBSTRING_INDEX(r.pack, X'FF', {{ loop.index }}), X'FF', -1), X'FE')
    {%- endset %}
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
SELECT {% for name, family in columns.items() %}
    {{ between(loop, ", ") }}{{ own.as_family(("v." ~ name) | sql, family) }} AS {{ name | sql }}{% endfor %}

FROM {{ own.values(columns | map("sql") | join, values) }}{% if empty %} WHERE 1 = 0{% endif %}{{ d.barrier() }}
{%- endmacro %}
{% macro values(names, rows) %}(VALUES {{ rows }}) AS v ({{ names }}){% endmacro %}

{% macro document_key(text, alike) %}{{ d.text_key(text) if alike else "r.row_id" | sql }}{% endmacro %}

{% macro ordered_join() %}STRAIGHT_JOIN{% endmacro %}

{# Strings that are known to be short are compared as bytes, which is nearly twice as fast as by key. #}
{% macro join_on_text(relation, alias, x) -%}
{% if relation.short is defined %}
LEFT JOIN (SELECT r.*, CAST(r.value AS BINARY) AS bytes FROM ({{ relation }}) AS r{{ d.barrier() }}) AS {{ alias }}
    ON {{ alias }}.bytes = CAST({{ x }} AS BINARY)
{%- else %}
LEFT JOIN {{ d.keyed("(" ~ relation ~ ")") }} AS {{ alias }} ON {{ d.same_text(alias ~ ".value", x) }}
{%- endif %}
{%- endmacro %}

{% macro _json_values(list, term, path) -%}
JSON_TABLE({{ list }}, '$[*]' COLUMNS (
    term BIGINT PATH {{ term }},
    value LONGTEXT CHARACTER SET utf8mb4 COLLATE {{ dialect.collation }} PATH '{{ path | sql }}'
)) AS c
{%- endmacro %}
{% macro row_values(terms, values, cells) -%}
{% set list -%}
JSON_ARRAY({% for x in values %}{{ between(loop, ", ") }}JSON_ARRAY({{ terms[loop.index0] }}, {{ x }}){% endfor %})
{%- endset %}
{{ _json_values(list, "'$[0]'" | sql, "$[1]") }}
{%- endmacro %}
{# No token has that key, so each gets the default. #}
{% macro row_tokens(term, list) -%}
{{ _json_values(list, ("'$.term' DEFAULT '" ~ term ~ "' ON EMPTY") | sql, "$") }}
{%- endmacro %}

{% macro by_chance(share) %}RAND() < {{ share | double }}{% endmacro %}
