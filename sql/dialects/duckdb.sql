{# DuckDB. #}

{% macro fail(message) %}error({{ message | text }}){% endmacro %}

{# A column may be declared COLLATE NOCASE, or default_collation may say so for every string that has no collation. #}
{% macro as_text(x) %}(CAST({{ x }} AS VARCHAR) COLLATE "binary"){% endmacro %}
{% macro null(family) %}{% if family == Family.TEXT %}{{ d.as_text("NULL" | sql) }}{% else %}CAST(NULL AS {{ dialect.type(family) }}){% endif %}{% endmacro %}
{% macro text_as_double(x) %}TRY_CAST({{ x }} AS DOUBLE){% endmacro %}
{% macro text_as_integer(x) %}CASE WHEN {{ x }} NOT LIKE '%.%' AND {{ x }} NOT LIKE '%e%' THEN TRY_CAST({{ x }} AS BIGINT) END{% endmacro %}
{% macro digest(x) %}CASE WHEN {{ x }} IS NOT NULL THEN hash({{ x }}) END{% endmacro %}

{# For a column whose type a macro learns only when it is called. #}
{% macro any_text(x) -%}
(CASE WHEN typeof({{ x }}) SIMILAR TO 'DOUBLE|FLOAT|DEC.*' THEN regexp_replace({{ x }}::VARCHAR, '\.0+$|(\.\d*[1-9])0+$', '\1') ELSE {{ x }}::VARCHAR END COLLATE "binary")
{%- endmacro %}
{# Each call of a macro parses all of this, so `as_printed` and `exact_text` are spelled in brief. #}
{% macro any_number_text(x) -%}
{% set double = d.text_as_double(x) %}
{% set digits %}regexp_replace(rtrim(rtrim({{ x }}::VARCHAR, '0'), '.'), '^(-?)\.', '\10.'){% endset %}
CASE WHEN regexp_full_match(CAST({{ x }} AS VARCHAR), '0|-?[1-9][0-9]*') THEN CAST({{ x }} AS VARCHAR)
    WHEN typeof({{ x }}) = 'FLOAT' THEN [{{ d.number_text("v" | sql, Family.FLOAT) }}
        FOR v IN [printf('%.' || n || 'e', {{ double }})::DOUBLE FOR n IN [5, 6, 7, 8]] IF TRY_CAST(v AS FLOAT) = {{ double }}][1]
    WHEN typeof({{ x }}) LIKE 'DEC%' AND abs({{ double }}) >= 1e-4 AND length({{ digits }}) > 16 THEN {{ digits }}
    ELSE {{ d.number_text(double, Family.FLOAT) }} END
{%- endmacro %}

{% macro finite(x) %}isfinite({{ x }}){% endmacro %}

{# In brackets, since an expression may be only 1,000 deep. #}
{% macro sum_all(xs) %}{% for some in xs | batch(50) %}{{ between(loop, " + ") }}({{ some | join(" + ") }}){% endfor %}{% endmacro %}

{# COALESCE of a joined column costs several additions, so it is kept for the rows that need it. #}
{% macro sum_present(xs, bulk) -%}
{% if bulk %}
{% for some in xs | batch(10) %}
{{ between(loop, " + ") }}COALESCE({{ some | join(" + ") }}, {{ d.sum_present(some, false) }})
{%- endfor %}
{% else %}
{% for some in xs | batch(50) %}{{ between(loop, " + ") }}({% for x in some %}{{ between(loop, " + ") }}COALESCE({{ x }}, 0){% endfor %}){% endfor %}
{% endif %}
{%- endmacro %}

{% macro unpivot(relation, carry, terms, columns) %}
SELECT {% for x in carry %}{{ x }}, {% endfor %}unnest([{{ terms | join }}]) AS term
    {%- for name, xs in columns.items() %}, unnest([{{ xs | join }}]){% if name == "value" %} COLLATE "binary"{% endif %} AS {{ name | sql }}{% endfor %}

FROM {{ relation }} AS r
{% endmacro %}

{% macro row_id() %}src.rowid{% endmacro %}
{# In a view. Should the table gain a column of that name, struct_concat refuses it as the query is bound. #}
{% macro checked_row_id() %}CASE WHEN typeof(struct_concat({{ d.packed_row() }}, {'rowid': 0})) <> '' THEN {{ d.row_id() }} END{% endmacro %}
{% macro position(is_table) %}{% if is_table %}{{ d.row_id() }}{% else %}row_number() OVER (){% endif %}{% endmacro %}

{# A row for each group of `select`, with each field's value at each `place` from 0, under the name that `pivoted` gives. #}
{% macro pivot(select, places, fields, groups=()) -%}
PIVOT (SELECT {% for name in groups %}{{ name | sql }}, {% endfor %}place, {{ fields | map("sql") | join }} FROM ({{ select }}))
ON place IN ({{ range(places) | join }}) USING {% for name in fields %}{{ between(loop, ", ") }}max({{ name | sql }}) AS {{ name | sql }}{% endfor %}
{%- endmacro %}
{% macro pivoted(place, field) %}"{{ place }}_{{ field | sql }}"{% endmacro %}

{# The rows `w`, less their term, and with `x` as their value. #}
{% macro with_value(x) %}w.* EXCLUDE (term){% if x != "w.value" %} REPLACE ({{ x }} AS value){% endif %}{% endmacro %}

{# The `size` rows of a SELECT, each with its `place` from 0. The range tells the planner how many there are.
   The modulo and ABS change no place, but show it their bounds, so that a join indexes an array and hashes nothing. #}
{% macro numbered(select, size) -%}
SELECT CAST(ABS(range % {{ size }}) AS INTEGER) AS place, w.* FROM range({{ size }}) POSITIONAL JOIN ({{ select }}) AS w
{%- endmacro %}

{# Where a value stands among `size` others, from 0. Anything else stands at `size`.
   ABS gives the planner a range. A cast to an enum is made once for each entry of a stored dictionary, not for each row. #}
{% macro place_in_run(x, first, size) -%}
ABS(CASE WHEN {{ x }} BETWEEN {{ first }} AND {{ first + size - 1 }} THEN CAST({% if first %}CAST({{ x }} AS BIGINT) - ({{ first }}){% else %}{{ x }}{% endif %} AS INTEGER) ELSE {{ size }} END)
{%- endmacro %}
{% macro place_in_enum(x, size) %}ABS(least(CAST(enum_code({{ x }}) AS INTEGER), {{ size }})){% endmacro %}
{% macro place_among(x, values) -%}
{% set cast %}TRY_CAST({{ x }} AS ENUM({{ values | map("text") | join }})){% endset %}{{ d.place_in_enum(cast, values | length) }}
{%- endmacro %}

{# Counted on from `start`. What the list's `size` items lack stands after them. #}
{% macro position_in(list, x, size, start) %}least(list_position({{ list }}, {{ x }}), {{ size + 1 }}) + {{ start }}{% endmacro %}
{# One row: each of `columns` as a list, sorted by term and value. #}
{% macro sorted_lists(select, columns) -%}
SELECT {% for name in columns %}{{ between(loop, ", ") }}list_transform(rows, lambda r: r.{{ name }}) AS {{ name }}{% endfor %}

FROM (SELECT list(struct_pack({{ columns | join }}) ORDER BY term ASC, value COLLATE "binary" ASC NULLS LAST) AS rows FROM ({{ select }}))
{%- endmacro %}
{% macro item_at(list, position) %}{{ list }}[{{ position }}]{% endmacro %}

{# ---- Text ---- #}

{% macro tokens(text) -%}
{% set alone = "\\p{Han}\\p{Hiragana}\\p{Katakana}" | sql -%}
regexp_extract_all(lower({{ text }}), '[{{ alone }}]|(?:[^\P{L}{{ alone }}]|[^\P{M}{{ alone }}]|[^\P{N}{{ alone }}])+')
{%- endmacro %}

{% macro pieces(text) %}string_split(replace({{ text }}, chr(10), ' '), ' '){% endmacro %}

{# Zipping shifted copies takes linear time; indexing the list inside a lambda would copy it for each item. #}
{% macro grams(list, n) -%}
list_transform([{{ list }}], lambda t: list_concat(t
    {%- for size in range(2, n + 1) %}, list_transform(list_zip(t{% for i in range(2, size + 1) %}, t[{{ i }}:]{% endfor %}, true),
        lambda g: g[1]{% for i in range(2, size + 1) %} || ' ' || g[{{ i }}]{% endfor %})
    {%- endfor %}))[1]
{%- endmacro %}

{% macro distinct_items(list) %}list_distinct({{ list }}){% endmacro %}
{% macro list_length(list) %}len({{ list }}){% endmacro %}
{% macro list_items(list) %}list_filter(CAST({{ list }} AS VARCHAR[]), lambda t: t IS NOT NULL){% endmacro %}
{% macro items(list) %}(SELECT unnest({{ list }}) AS token){% endmacro %}

{# One row: each of `columns` as a list, and `buckets`, a hash table of each value's place in those lists. #}
{% macro as_lists(select, columns) -%}
WITH sqlnb_lists AS MATERIALIZED (SELECT list(value) AS keys{% for name in columns %}, list({{ name }}) AS {{ name }}{% endfor %} FROM ({{ select }}))
SELECT * EXCLUDE (keys) FROM sqlnb_lists, (
    SELECT list(bucket ORDER BY slot ASC) AS buckets
    FROM (SELECT unnest(range(len(keys))) AS slot FROM sqlnb_lists)
    LEFT JOIN (
        SELECT {{ _slot("key" | sql, "size" | sql) }} AS slot, map(list(key), list(place)) AS bucket
        FROM (SELECT unnest(keys) AS key, generate_subscripts(keys, 1) AS place, len(keys) AS size FROM sqlnb_lists)
        GROUP BY slot
    ) USING (slot)
)
{%- endmacro %}
{% macro _slot(key, size) %}CAST(hash({{ key }} COLLATE "binary") >> 1 AS BIGINT) % {{ size }}{% endmacro %}
{% macro places(list, lists) -%}
{% set size %}len({{ lists }}.buckets){% endset %}
list_filter(list_transform({{ list }}, lambda t: {{ lists }}.buckets[{{ _slot("t" | sql, size) }} + 1][t COLLATE "binary"]), lambda p: p IS NOT NULL)
{%- endmacro %}
{% macro sum_at(list, places) %}list_sum(list_select({{ list }}, {{ places }})){% endmacro %}

{# This joins one row, which the planner takes for two hundred. #}
{% macro overrated(relation) %}(SELECT r.* FROM {{ relation }} AS r, (FROM range(1000) WHERE range = 0)){% endmacro %}

{% macro explode(relation, carry, list) -%}
SELECT {% for x in carry %}{{ x }}, {% endfor %}unnest({{ list }}) COLLATE "binary" AS token FROM {{ relation }} AS r
{%- endmacro %}

{% macro create_store(name, columns, mark) -%}
CREATE TABLE {{ name }} ({% for column, family in columns.items() %}{{ between(loop, ", ") }}{{ column | sql }} {{ dialect.type(family) }}{% if family == Family.TEXT %} COLLATE "binary"{% endif %}{% endfor %})
{%- endmacro %}

{# ---- The macro ---- #}

{% macro create_macro(name, select, replace) %}CREATE {% if replace %}OR REPLACE {% endif %}MACRO {{ name }}(sqlnb_table) AS TABLE
{{ select }}{% endmacro %}
{% macro macro_source() %}query_table(sqlnb_table){% endmacro %}

{# A row of any shape is carried through as one struct. A result with two columns of one name would rename the
   new one, so that an old prediction passed for it; struct_insert refuses such a row as the query is bound. #}
{% macro packed_row() %}struct_pack(*COLUMNS(src.*)){% endmacro %}
{% macro unpacked_row(x) %}unnest(CASE WHEN typeof(struct_insert({{ x }}, prediction := 0, probability := 0)) <> '' THEN {{ x }} END){% endmacro %}

{# ---- The catalog ---- #}

{% macro _at(catalog, schema) %}lower(database_name) = lower({{ catalog | text }}) AND lower(schema_name) = lower({{ schema | text }}){% endmacro %}

{% macro objects(place, on_path) %}
SELECT * FROM (
    SELECT database_name, schema_name, table_name, 'TABLE', comment FROM duckdb_tables()
    UNION ALL
    SELECT database_name, schema_name, view_name, 'VIEW', comment FROM duckdb_views() WHERE NOT internal
)
{% if place %}
WHERE {{ _at(*place) }}
{% elif on_path %}
WHERE in_search_path(database_name, schema_name)
ORDER BY database_name <> 'temp' ASC, database_name <> current_database() ASC, schema_name <> current_schema() ASC
{% endif %}
{% endmacro %}

{% macro is_stored(catalog) %}SELECT count(path) > 0 FROM duckdb_databases() WHERE lower(database_name) = lower({{ catalog | text }}){% endmacro %}

{% macro is_schema(name) %}
SELECT count(*) = 0 FROM duckdb_databases() WHERE lower(database_name) = lower({{ name | text }})
    AND NOT EXISTS (FROM duckdb_schemas() WHERE database_name = current_database() AND lower(schema_name) = lower({{ name | text }}))
{% endmacro %}

{% macro keys(catalog, schema, table) %}
SELECT constraint_column_names[1] FROM duckdb_constraints()
WHERE {{ _at(catalog, schema) }} AND table_name = {{ table | text }}
    AND constraint_type IN ('PRIMARY KEY', 'UNIQUE') AND len(constraint_column_names) = 1
{% endmacro %}

{% macro macros(catalog, schema, name) %}
SELECT comment FROM duckdb_functions() WHERE {{ _at(catalog, schema) }} AND function_type = 'table_macro' AND lower(function_name) = lower({{ name | text }})
{% endmacro %}
