{% macro unpivot(relation, carry, terms, columns) %}
SELECT {% for x in carry %}{{ x }}, {% endfor %}unnest([{{ terms | join }}]) AS term
    {%- for name, xs in columns.items() %},
        unnest([{{ xs | join }}]){% if name == "value" %} COLLATE "binary"{% endif %} AS {{ name | sql }}{% endfor %}

FROM {{ relation }} AS r
{% endmacro %}

{% macro row_id() %}src.rowid{% endmacro %}
{% macro position(is_table) %}{% if is_table %}{{ d.row_id() }}{% else %}row_number() OVER (){% endif %}{% endmacro %}

{# About a `share` of a table's rows, whose cells alone are read. Of a large table, only some 200 vectors are. #}
{% macro drawn_by_row_id(table, share, rows) -%}
{% set read = 200 * 2048 / rows if rows > 2_000_000 else 1 %}
(SELECT * FROM {{ table }} {% if read < 1 %}TABLESAMPLE SYSTEM ({{ (100 * read) | double }} PERCENT){% endif %}
 WHERE hash(rowid) % 1000000 < {{ (1e6 * share / read) | round | int }})
{%- endmacro %}

{# This cuts nothing, but keeps the planner from taking the model for larger than the input. #}
{% macro many(select, most=none) %}{{ select }}{% if most %} LIMIT {{ most }}{% endif %}{% endmacro %}

{# Each time, this joins one row, which the planner takes for two hundred. #}
{% macro overrated(relation, times=1) -%}
(SELECT r.* FROM {{ relation }} AS r{% for _ in range(times) %}, (FROM range(1000) WHERE range = 0){% endfor %})
{%- endmacro %}

{# A row of any columns is carried through as one struct. A result with two columns of one name would rename the
   new one, so that an old prediction passed for it; struct_insert refuses such a row as the query is bound. #}
{% macro row_as_struct() %}struct_pack(*COLUMNS(src.*)){% endmacro %}
{% macro struct_as_row(x) -%}
unnest(CASE WHEN typeof(struct_insert({{ x }}, prediction := 0, probability := 0)) <> '' THEN {{ x }} END)
{%- endmacro %}

{# COALESCE of a joined column costs several additions, so it is kept for the rows that need it. #}
{% macro sum_present(xs, bulk) -%}
{% if bulk %}
{% for some in xs | batch(10) %}
{{ between(loop, " + ") }}COALESCE({{ some | join(" + ") }}, {{ d.sum_present(some, false) }})
{%- endfor %}
{% else %}
{{ d.sum_all(xs | map("each", d.or_zero) | list) }}
{%- endif %}
{%- endmacro %}

{% macro pivot(select, groups, ks, fields) %}
{% set groups, fields = groups | map("sql") | list, fields | map("sql") | list %}
SELECT * FROM (
    PIVOT (SELECT {{ groups | join }}, k, {{ fields | join }} FROM ({{ select }}))
    ON k IN ({{ ks | join }}) USING {% for field in fields %}{{ between(loop, ", ") }}sum({{ field }}){% endfor %}

) AS p ({{ groups | join }}
    {%- for k in range(ks | length) %}{% for field in fields %}, {{ field }}{{ k }}{% endfor %}{% endfor %})
{% endmacro %}

{% macro materialized() %}MATERIALIZED {% endmacro %}
