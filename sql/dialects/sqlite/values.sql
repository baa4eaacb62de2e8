{# SQLite. Lists are JSON arrays. The functions named sqlnb_ are those of engines/sqlite/functions.py. #}

{# A bad JSON path is the one error that quotes a string of ours. #}
{% macro fail(message) %}json_extract('0', {{ message | text }}){% endmacro %}

{% macro as_text(x) %}(CAST({{ x }} AS TEXT) COLLATE BINARY){% endmacro %}

{# Any column may hold any value. In a column of numbers, a string is the number that it stands for, or is missing.
   Numbers sort before strings. #}
{% macro read(x, type) -%}
{% if type.family in (Family.INTEGER, Family.FLOAT) -%}
CASE WHEN {{ x }} < '' THEN {{ x }} WHEN CAST({{ x }} AS NUMERIC) <> {{ x }} THEN NULL ELSE CAST({{ x }} AS NUMERIC) END
{%- elif type.family == Family.BOOLEAN %}CASE WHEN {{ x }} < '' THEN {{ x }} <> 0 END
{%- else %}{{ x }}{% endif %}
{%- endmacro %}

{# Comparing with a number converts a string only if all of it is one. #}
{% macro text_as_double(x) -%}
{% set trimmed = d.trim_spaces(x) %}
CASE WHEN CAST({{ x }} AS NUMERIC) = {{ x }} THEN CAST({{ x }} AS REAL)
    WHEN CAST({{ trimmed }} AS NUMERIC) = {{ trimmed }} THEN CAST({{ trimmed }} AS REAL) END
{%- endmacro %}
{% macro is_string(x) %}({{ x }} >= ''){% endmacro %}
{# Before version 3.46, the parser's stack holds only about 30 nested calls, and a WITH takes the room of three. #}
{% macro in_steps(x, steps) -%}
{% if steps | length > 2 %}
(WITH step0 AS (SELECT {{ x }} AS v)
{% for step in steps[:-1] %}
    , step{{ loop.index }} AS (SELECT {{ step("v" | sql) }} AS v FROM step{{ loop.index0 }})
{% endfor %}
SELECT {{ steps[-1]("v" | sql) }} FROM step{{ (steps | length) - 1 }})
{%- else %}{{ d.nested(x, steps) }}{% endif %}
{%- endmacro %}
{% macro read_number(x, family) -%}
{% if family == Family.INTEGER %}CASE CAST({{ x }} AS INTEGER) WHEN {{ x }} THEN CAST({{ x }} AS INTEGER) END
{%- else %}{{ x }}{% endif %}
{%- endmacro %}
{% macro finite(x) %}ABS({{ x }}) < 9e999{% endmacro %}
{% macro bounded(x) -%}
CASE WHEN {{ x }} BETWEEN -1e100 AND 1e100 THEN {{ x }} WHEN {{ x }} IN (-9e999, 9e999) THEN NULL
    WHEN {{ x }} > 0 THEN 1e100 WHEN {{ x }} < 0 THEN -1e100 END
{%- endmacro %}
{% macro is_digits(text) -%}
({{ text }} GLOB '[1-9]*' OR {{ text }} GLOB '-[1-9]*') AND SUBSTR({{ text }}, 2) NOT GLOB '*[^0-9]*'
{%- endmacro %}
{% macro trim_end(x, character) %}RTRIM({{ x }}, {{ character | text }}){% endmacro %}

{% macro in_utc(text) -%}
{% set utc %}strftime('%Y-%m-%d %H:%M:%f', {{ text }}){% endset -%}
{{ d.trim_fraction(utc) }}
{%- endmacro %}

{# The only exact numbers are integers. #}
{% macro decimal_digits(x) %}CASE WHEN typeof({{ x }}) = 'integer' THEN {{ d.as_text(x) }} END{% endmacro %}

{# The fewest digits that give the number back. #}
{% macro double_text(x) -%}
replace(printf('%!.*g', CASE {{ x }}
{% for digits in (15, 16) %}
    WHEN CAST(printf('%!.{{ digits }}g', {{ x }}) AS REAL) THEN {{ digits }}
{% endfor %}
    ELSE 17 END, {{ x }}), '.0e', 'e')
{%- endmacro %}

{% macro label_as(x, type) -%}
{% if type.family == Family.BOOLEAN %}({{ x }} = 'true')
{%- else %}CAST({{ x }} AS {{ dialect.native_type(type) }}){% endif %}
{%- endmacro %}

{% macro has_pattern(text, patterns) -%}
({% for pattern in patterns %}{{ between(loop, " OR ") }}{{ text }} GLOB {{ ("*" ~ pattern ~ "*") | text }}{% endfor %})
{%- endmacro %}
{# The parts are read from a JSON array. That would stop at a NUL, which is therefore escaped with \u0001. #}
{% macro split_part(text, separator, n) -%}
{% set escapes = {"\\\\": "\\u005c", "\\u0001": "\\u00011", "\\u0000": "\\u00010"} %}
{% set quoted = d.replace_all(("json_quote(" ~ text ~ ")") | sql, escapes) %}
replace(replace(
    json_extract('[' || replace({{ quoted }}, {{ separator }}, '","') || ']', '$[' || ({{ n }} - 1) || ']'),
    char(1, 48), char(0)), char(1, 49), char(1))
{%- endmacro %}
{% macro md5(x) %}sqlnb_md5({{ x }}){% endmacro %}
{% macro digest(x) %}{{ x }}{% endmacro %}
