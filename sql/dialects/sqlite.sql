{# SQLite. Lists are JSON arrays. The functions named sqlnb_ are those of sqlnb/database/sqlite.py. #}

{# A bad JSON path is the one error that quotes a string of ours. #}
{% macro fail(message) %}json_extract('0', {{ message | text }}){% endmacro %}

{% macro as_text(x) %}(CAST({{ x }} AS TEXT) COLLATE BINARY){% endmacro %}

{# Any column may hold any value. What is not a number in a column of numbers is missing. Numbers sort before strings. #}
{% macro read(x, type) -%}
{% if type.family in (Family.INTEGER, Family.FLOAT) %}CASE WHEN {{ x }} < '' THEN {{ x }} END
{%- elif type.family == Family.BOOLEAN %}CASE WHEN {{ x }} < '' THEN {{ x }} <> 0 END
{%- else %}{{ x }}{% endif %}
{%- endmacro %}

{# Comparing with a number converts a string only if all of it is one. #}
{% macro text_as_double(x) %}CASE WHEN CAST({{ x }} AS NUMERIC) = {{ x }} THEN CAST({{ x }} AS REAL) END{% endmacro %}
{% macro finite(x) %}ABS({{ x }}) < 9e999{% endmacro %}
{% macro is_digits(text) %}({{ text }} GLOB '[1-9]*' OR {{ text }} GLOB '-[1-9]*') AND SUBSTR({{ text }}, 2) NOT GLOB '*[^0-9]*'{% endmacro %}
{% macro trim_end(x, character) %}RTRIM({{ x }}, {{ character | text }}){% endmacro %}

{% macro in_utc(text) %}{% set utc %}strftime('%Y-%m-%d %H:%M:%f', {{ text }}){% endset %}{{ d.trim_fraction(utc) }}{% endmacro %}

{# The only exact numbers are integers. #}
{% macro decimal_digits(x) %}CASE WHEN typeof({{ x }}) = 'integer' THEN {{ d.as_text(x) }} END{% endmacro %}

{# SQLAlchemy replaces FLOOR with a Python function, which is slow and fails on NULL. #}
{% macro floor(x) %}(-CEIL(-({{ x }}))){% endmacro %}

{# The fewest digits that give the number back. #}
{% macro double_text(x) -%}
replace(printf('%!.*g', CASE {{ x }} {% for digits in (15, 16) %}WHEN CAST(printf('%!.{{ digits }}g', {{ x }}) AS REAL) THEN {{ digits }} {% endfor %}ELSE 17 END, {{ x }}), '.0e', 'e')
{%- endmacro %}

{% macro label_as(x, type) -%}
{% if type.family == Family.BOOLEAN %}({{ x }} = 'true'){% else %}CAST({{ x }} AS {{ dialect.native_type(type) }}){% endif %}
{%- endmacro %}

{% macro md5(x) %}sqlnb_md5({{ x }}){% endmacro %}
{% macro digest(x) %}{{ x }}{% endmacro %}

{# With one argument these would be aggregates, and no function takes more than 127. #}
{% macro _extreme(function, xs) -%}
{% if xs | length == 1 %}{{ xs[0] }}
{%- elif xs | length <= 100 %}{{ function | sql }}({{ xs | join }})
{%- else %}{{ function | sql }}({% for some in xs | batch(100) %}{{ between(loop, ", ") }}{{ _extreme(function, some) }}{% endfor %}){% endif %}
{%- endmacro %}
{% macro greatest(xs) %}{{ _extreme("MAX", xs) }}{% endmacro %}
{% macro least(xs) %}{{ _extreme("MIN", xs) }}{% endmacro %}

{% macro fence() %} LIMIT -1 OFFSET 0{% endmacro %}

{# A fence stops filters too. Without one, each score is worked out about 3 * classes ** 2 times. #}
{% macro view_fence(classes) %}{% if classes > 10 %}{{ d.fence() }}{% endif %}{% endmacro %}

{# The planner takes a grouped relation for 100 rows, and would scan so few for every row and not index them.
   It takes each json_each for 25. #}
{% macro many(select) -%}
SELECT w.* FROM json_each('[0]') CROSS JOIN json_each('[0]') CROSS JOIN ({{ select }}) AS w LIMIT -1
{%- endmacro %}
{% macro same_text(column, x) %}likelihood({{ column | sql }} = {{ x | sql }}, 1.0){% endmacro %}

{# Sorting by one key is twice as fast as by several, so a pack is grouped as one JSON array, less the floats, which it would round.
   Reading an item back stops at a NUL, which is therefore first spelled with \u0001. #}
{% macro group_packs(rows, packs, n, floats) %}
{% set cells = ["label" | sql] + packs[0] %}
{% set packed = cells | reject("in", floats) | list %}
{% set others = floats %}
{% if packed | length < 2 %}
SELECT r.{{ cells | join(", r.") }}, {{ n }} AS n FROM ({{ rows }}) AS r GROUP BY r.{{ cells | join(", r.") }}
{% else %}
SELECT {% for x in others %}r.{{ x }}, {% endfor %}r.n
    {%- for x in packed %},
    replace(replace(json_extract(r.pack, '$[{{ loop.index0 }}]'), char(1, 48), char(0)), char(1, 49), char(1)) AS {{ x }}
    {%- endfor %}

FROM (
    SELECT {% for x in others %}r.{{ x }}, {% endfor %}{{ n }} AS n,
        replace(replace(replace(r.pack, '\\', '\u005c'), '\u0001', '\u00011'), '\u0000', '\u00010') AS pack
    FROM (SELECT r.*, json_array(r.{{ packed | join(", r.") }}) AS pack FROM ({{ rows }}) AS r) AS r
    GROUP BY r.pack{% for x in others %}, r.{{ x }}{% endfor %}

) AS r{{ d.fence() }}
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

{# ---- Text ---- #}

{% macro tokens(text) %}sqlnb_tokens({{ text }}){% endmacro %}
{% macro grams(list, n) %}sqlnb_grams({{ list }}, {{ n }}){% endmacro %}
{% macro distinct_items(list) %}(SELECT json_group_array(DISTINCT j.value) FROM json_each({{ list }}) AS j){% endmacro %}
{% macro list_length(list) %}json_array_length({{ list }}){% endmacro %}
{% macro list_items(list) %}{{ list }}{% endmacro %}

{% macro explode(relation, carry, list) -%}
SELECT {% for x in carry %}{{ x }}, {% endfor %}CAST(j.value AS TEXT) AS token FROM {{ relation }} AS r CROSS JOIN json_each({{ list }}) AS j
{%- endmacro %}

{# ---- Statements ---- #}

{# There is no COMMENT ON, but a definition is kept with its comments. #}
{% macro mark(kind, name, mark) %}{% endmacro %}
{% macro create_view(name, select, mark, invoker) %}CREATE VIEW {{ name }} /* {{ mark | sql }} */ AS
{{ select }}{% endmacro %}

{% macro create_marked(name, types, mark) -%}
CREATE TABLE {{ name }} /* {{ mark | sql }} */ ({% for column, type in types.items() %}{{ between(loop, ", ") }}{{ column | name }} {{ type | name if type else "" | sql }}{% endfor %})
{%- endmacro %}

{% macro create_store(name, columns, mark) -%}
CREATE TABLE {{ name }} /* {{ mark | sql }} */ ({% for column, family in columns.items() %}{{ between(loop, ", ") }}{{ column | sql }} {{ dialect.type(family) }}{% endfor %})
{%- endmacro %}

{# ---- The catalog ---- #}

{% macro objects(schema) %}
SELECT name, upper(type), substr(sql, 1, 2 * length(name) + 60) FROM {{ schema | name }}.sqlite_master
WHERE type IN ('table', 'view') AND substr(name, 1, 7) <> 'sqlite_'
{% endmacro %}

{% macro _of(table) %}{{ table.name | text }}, {{ (table.schema or ["main"])[0] | text }}{% endmacro %}
{% macro declared(table) %}SELECT name, type FROM pragma_table_xinfo({{ _of(table) }}) WHERE hidden <> 1{% endmacro %}

{% macro keys(table) %}
SELECT MIN(name) FROM pragma_table_info({{ _of(table) }}) WHERE pk GROUP BY pk > 0 HAVING COUNT(*) = 1
UNION
SELECT MIN(c.name) FROM pragma_index_list({{ _of(table) }}) AS i, pragma_index_info(i.name, {{ (table.schema or ["main"])[0] | text }}) AS c
WHERE i."unique" AND NOT i.partial GROUP BY i.name HAVING COUNT(*) = 1
{% endmacro %}

{# For each column: whether it holds a number, whether a float, and the start of its greatest value if that is neither. #}
{% macro held(relation, names) %}
SELECT
{% for name in names %}
    {% set x %}{{ dialect.name("src", name) }}{% endset %}
    {{ between(loop, ", ") }}MIN({{ x }}) < '', MAX(typeof({{ x }}) = 'real'), CASE WHEN MAX({{ x }}) >= '' THEN substr(MAX({{ x }}), 1, 40) END
{% endfor %}
FROM {{ relation }} AS src
{% endmacro %}

{# A row in which some column of numbers holds what its declared type does not promise. #}
{% macro stray(relation, families) %}
SELECT 1 FROM {{ relation }} AS src WHERE
{% for name, family in families.items() %}
    {% set x %}{{ dialect.name("src", name) }}{% endset %}
    {{ between(loop, "OR ") }}{% if family == Family.INTEGER %}{{ x }} <> CAST({{ x }} AS INTEGER){% else %}{{ x }} >= ''{% endif %}

{% endfor %}
LIMIT 1
{% endmacro %}
