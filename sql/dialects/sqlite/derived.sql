{# Whatever a column is declared as, its times are strings. #}
{% macro as_time(x, type, notation, steps) %}{{ d.written_time(x, notation, steps) }}{% endmacro %}

{# SQLite's own parser reads ISO 8601, but for an offset without a colon. It would also read 31 April, 24:00, a bare
   number, a small z, and any run of spaces. #}
{% macro text_as_time(text) -%}
{% set zoned %}CASE
    WHEN {{ text }} GLOB '*:*[-+][0-9][0-9]' THEN {{ text }} || ':00'
    WHEN {{ text }} GLOB '*:*[-+][0-9][0-9][0-9][0-9]'
        THEN SUBSTR({{ text }}, 1, LENGTH({{ text }}) - 2) || ':' || SUBSTR({{ text }}, -2)
    ELSE {{ text }} END{% endset %}
CASE WHEN {{ text }} GLOB '*z' OR INSTR({{ text }}, '  ') THEN NULL
    WHEN {{ text }} GLOB '??:??*' AND {{ text }} < '24' THEN '2001-01-02 ' || {{ zoned }}
    WHEN (LENGTH({{ text }}) = 10 OR {{ text }} GLOB '??????????[ T]??:*' AND SUBSTR({{ text }}, 12, 2) < '24')
        AND {{ text }} GLOB '[1-9]*' AND date(SUBSTR({{ text }}, 1, 10), '+0 days') = SUBSTR({{ text }}, 1, 10)
    THEN {{ zoned }} END
{%- endmacro %}

{% macro in_iso(x, notation, steps) -%}
{% if steps %}sqlnb_in_iso({{ d.as_text(x) }}, {{ notation | text }})
{%- else %}{{ d.plainly_spaced(x) }}{% endif %}
{%- endmacro %}

{% macro time_part(time, part) -%}
{% if part == "weekday" %}((strftime('%w', {{ time }}) + 6) % 7 + 1)
{%- else %}CAST(strftime({{ {"hour": "%H", "day": "%d", "month": "%m"}[part] | text }},
    {{ time }}) AS INTEGER){% endif %}
{%- endmacro %}

{# Most documents are plain, and only the others are mended. That takes several steps, as SQLite's parser has a small
   stack. A view may have no barrier between the steps, so each mentions the one before as seldom as it can. #}
{% macro json_document(x, type) -%}
{% set plain %}json_valid({{ x }}) AND {{ x }} NOT LIKE '%\ud%' AND NOT INSTR({{ x }}, '\u0000'){% endset %}
{% set other %}CASE WHEN {{ plain }} THEN NULL WHEN {{ _is_jsonb(x, type) }} THEN json({{ x }})
    ELSE {{ x }} || '' END{% endset %}
{% set other = shared(other) %}
{% set mended = shared(_finite(shared(d.json_escaped(other)))) %}
{% set document %}CASE WHEN {{ other }} IS NULL THEN {{ x }} ELSE (
    SELECT m.text FROM (SELECT {{ mended }} AS text{{ d.barrier() }}) AS m
    WHERE json_valid(m.text) AND NOT ({{ _has_lone_surrogate("m.text" | sql) }})
) END{% endset %}
{{ shared(document) }}
{%- endmacro %}

{# Only from version 3.45 can SQLite read JSONB, or tell it from other bytes. A column that had no blobs gets SQL that
   any version can compile: the second digit of an object is C. #}
{% macro _is_jsonb(x, type) -%}
{% if type.family != Family.OTHER %}typeof({{ x }}) = 'blob' AND hex({{ x }}) LIKE '_C%'
{%- elif dialect.reads_jsonb %}json_valid({{ x }}, 8)
{%- else %}0{% endif %}
{%- endmacro %}

{# Cut at its quotes, the text has its strings in the odd parts. The space keeps a backslash from ending it. #}
{% macro _finite(text) -%}
CASE WHEN {{ text }} IS NOT NULL THEN (
    SELECT group_concat(IIF(part.key % 2, part.value,
        {{ d.replace_all("part.value" | sql, {"NaN": "null", "-Infinity": "null", "Infinity": "null"}) }}), '"')
    FROM json_each('[' || replace(json_quote({{ text }} || ' '), '\"', '","') || ']') AS part
) END
{%- endmacro %}

{# GLOB cannot look ahead. Each pattern is one way in which the other half fails to follow, or to come before. #}
{% macro _has_lone_surrogate(text) -%}
{% set high, low = "\\ud[89ab]??", "\\ud[c-f]" %}
{% for pattern in (high ~ "[^\\]", high ~ "?[^u]", high ~ "??[^d]", high ~ "???[^c-f]",
    "[^\\]?????" ~ low, "[^u]????" ~ low, "[^d]???" ~ low, "[^89ab]??" ~ low) %}
    {{ between(loop, "OR ") }}' ' || lower({{ text }}) GLOB {{ ("*" ~ pattern ~ "*") | text }}
{% endfor %}
{%- endmacro %}

{# A path would find the first of a repeated key, and before version 3.45 only as the key is written. #}
{% macro _last(result, parent, key) -%}
(SELECT {{ result }} FROM json_each({{ parent }}) AS item
    WHERE item.key = {{ key | text }} ORDER BY item.id DESC LIMIT 1)
{%- endmacro %}

{% macro json_member(parent, key) -%}
{{ shared(_last("IIF(item.atom IS NULL, item.value, NULL)" | sql, parent, key)) }}
{%- endmacro %}

{% set _atom = "IIF(item.type IN ('true', 'false'), item.type, item.atom)" | sql %}

{# `json_number_text`, which would nest too deep, for a value that may also be a string. #}
{% macro _text(x) -%}
CASE WHEN typeof({{ x }}) = 'text' THEN {{ x }} || ''
    WHEN typeof({{ x }}) = 'integer' AND (LENGTH({{ x }}) < 19 OR {{ x }} NOT LIKE '%0000')
        OR ABS({{ x }}) < 1e18 AND {{ x }} = CAST({{ x }} AS INTEGER) THEN CAST({{ x }} AS INTEGER) || ''
    WHEN {{ d.finite(x) }} THEN {{ d.double_text(x) }} END
{%- endmacro %}

{% macro json_scalar(parent, key) %}{{ _last(_text(_atom), parent, key) }}{% endmacro %}

{% macro json_number(parent, key) -%}
{% set number %}IIF(item.type NOT IN ('true', 'false') AND CAST(item.atom AS NUMERIC) = item.atom,
    item.atom + 0.0, NULL){% endset %}
{{ _last(number, parent, key) }}
{%- endmacro %}

{% macro json_list(parent, key) -%}
{% set array = shared(_last("IIF(item.type = 'array', item.value, NULL)" | sql, parent, key)) %}
(
    SELECT json_group_array({{ _text(_atom) }}) FROM json_each({{ array }}) AS item
    WHERE item.atom <> '' AND item.atom NOT IN (9e999, -9e999)
)
{%- endmacro %}

{% macro bucket(x, cuts) -%}
(SELECT {% for cut in cuts %}{{ between(loop, " + ") }}(v >= {{ cut | double }}){% endfor %} FROM (SELECT {{ x }} AS v))
{%- endmacro %}
