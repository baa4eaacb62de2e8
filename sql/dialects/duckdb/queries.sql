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

{% macro create_macro(name, select, replace) %}CREATE {% if replace %}OR REPLACE {% endif %}MACRO {{ name }}(sqlnb_table) AS TABLE
{{ select }}{% endmacro %}
{% macro macro_source() %}query_table(sqlnb_table){% endmacro %}

{# A row of any shape is carried through as one struct. A result with two columns of one name would rename the
   new one, so that an old prediction passed for it; struct_insert refuses such a row as the query is bound. #}
{% macro packed_row() %}struct_pack(*COLUMNS(src.*)){% endmacro %}
{% macro unpacked_row(x) %}unnest(CASE WHEN typeof(struct_insert({{ x }}, prediction := 0, probability := 0)) <> '' THEN {{ x }} END){% endmacro %}
