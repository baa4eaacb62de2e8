{# SQLAlchemy replaces FLOOR with a Python function, which is slow and fails on NULL. #}
{% macro floor(x) %}(-CEIL(-({{ x }}))){% endmacro %}

{# With one argument these would be aggregates, and no function takes more than 127. #}
{% macro _extreme(function, xs) -%}
{% if xs | length == 1 %}{{ xs[0] }}
{%- elif xs | length <= 100 %}{{ function | sql }}({{ xs | join }})
{%- else %}{{ function | sql }}(
    {% for some in xs | batch(100) %}{{ between(loop, ", ") }}{{ _extreme(function, some) }}{% endfor %}
){% endif %}
{%- endmacro %}
{% macro greatest(xs) %}{{ _extreme("MAX", xs) }}{% endmacro %}
{% macro least(xs) %}{{ _extreme("MIN", xs) }}{% endmacro %}

{% macro barrier() %} LIMIT -1 OFFSET 0{% endmacro %}

{# A barrier stops filters too. Without one, each score is worked out about 3 * classes ** 2 times. #}
{% macro view_barrier(classes) %}{% if classes > 10 %}{{ d.barrier() }}{% endif %}{% endmacro %}

{# DISTINCT is a barrier that lets filters through, but it stores the rows. The random number keeps them all. #}
{% macro view_select() %}DISTINCT random() AS distinct_row, {% endmacro %}

{# The planner takes a grouped relation for 100 rows, and would scan so few for every row and not index them.
   It takes each json_each for 25. #}
{% macro many(select, most=none) -%}
SELECT w.* FROM json_each('[0]') CROSS JOIN json_each('[0]') CROSS JOIN ({{ select }}) AS w LIMIT -1
{%- endmacro %}
{% macro same_text(column, x) %}likelihood({{ column | sql }} = {{ x | sql }}, 1.0){% endmacro %}

{# Sorting by one key is twice as fast as by several, so a pack is grouped as one JSON array, less the floats,
   which it would round.
   Reading an item back stops at a NUL, which is therefore first escaped with \u0001. #}
{% macro group_by_one_key(rows, pack, n, floats) %}
{% set cells = ["label" | sql] + pack %}
{% set packed = cells | reject("in", floats) | list %}
{% if packed | length < 2 %}
SELECT r.{{ cells | join(", r.") }}, {{ n }} AS n FROM ({{ rows }}) AS r GROUP BY r.{{ cells | join(", r.") }}
{% else %}
SELECT {% for x in floats %}r.{{ x }}, {% endfor %}r.n
    {%- for x in packed %},
    replace(replace(json_extract(r.pack, '$[{{ loop.index0 }}]'), char(1, 48), char(0)), char(1, 49), char(1))
        AS {{ x }}
    {%- endfor %}

FROM (
    SELECT {% for x in floats %}r.{{ x }}, {% endfor %}{{ n }} AS n,
        replace(replace(replace(r.pack, '\\', '\u005c'), '\u0001', '\u00011'), '\u0000', '\u00010') AS pack
    FROM (SELECT r.*, json_array(r.{{ packed | join(", r.") }}) AS pack FROM ({{ rows }}) AS r) AS r
    GROUP BY r.pack{% for x in floats %}, r.{{ x }}{% endfor %}

) AS r{{ d.barrier() }}
{% endif %}
{% endmacro %}

{# A compound SELECT may have 500 terms. #}
{% macro union(selects) %}
{% for some in selects | batch(1 if selects | length <= 400 else 400) %}
{{ between(loop, "UNION ALL ") }}SELECT * FROM (
{{ some[0] if some | length == 1 else d.union(some) }}
)
{% endfor %}
{% endmacro %}

{# SQLite computes a WITH clause once if it is read twice. Clients before 3.35 could not open a file that has
   the word. #}
{% macro materialized() %}{% endmacro %}

{% macro ordered_join() %}CROSS JOIN{% endmacro %}

{# There is no LATERAL, but json_each may read the row, and so hand on a subquery's sums. JSON would round them.
   Only the one called labels is a string. #}
{% macro _format(name) %}{{ ("%s" if name == "labels" else "%!.17g") | sql }}{% endmacro %}
{% macro lateral(sums, rows, alias) -%}
CROSS JOIN json_each((
    SELECT '[['
    {%- for some in sums.items() | batch(50) %}{{ between(loop, " || ','") }} ||
        printf('{% for name, _ in some %}{{ between(loop, ",") }}{{ _format(name) }}{% endfor %}'
            {%- for name, x in some %}, {% if name == "labels" %}json_quote({{ x }}){% else %}{{ x }}{% endif %}
            {%- endfor %})
    {%- endfor %} || ']]'
    {{ rows }}
)) AS {{ alias }}
{%- endmacro %}
{# The parser cannot take many subqueries inside each other. #}
{% macro chained(first, columns) -%}
WITH sqlnb_chain0 AS ({{ first }})
{%- for listed in columns %},
sqlnb_chain{{ loop.index }} AS (SELECT {{ listed }} FROM sqlnb_chain{{ loop.index0 }} AS s)
{%- endfor %}

SELECT * FROM sqlnb_chain{{ columns | length }}
{%- endmacro %}
{% macro lateral_sum(alias, name, position) %}json_extract({{ alias }}.value, '$[{{ position }}]'){% endmacro %}

{% macro row_tokens(term, list) -%}
(SELECT {{ term }} AS term, CAST(j.value AS TEXT) AS value FROM json_each({{ list }}) AS j) AS c
{%- endmacro %}

{% macro by_chance(share) %}RANDOM() / 1.8446744e19 + 0.5 < {{ share | double }}{% endmacro %}
