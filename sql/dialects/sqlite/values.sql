{# SQLite. Lists are JSON arrays. The functions named sqlnb_ are those of engines/sqlite/functions.py. #}

{# A bad JSON path is the one error that quotes a string of ours. #}
{% macro fail(message) %}json_extract('0', {{ message | text }}){% endmacro %}

{% macro as_text(x) %}(CAST({{ x }} AS TEXT) COLLATE BINARY){% endmacro %}

{# Any column may hold any value. What is not a number in a column of numbers is missing. Numbers sort before
   strings. #}
{% macro read(x, type) -%}
{% if type.family in (Family.INTEGER, Family.FLOAT) %}CASE WHEN {{ x }} < '' THEN {{ x }} END
{%- elif type.family == Family.BOOLEAN %}CASE WHEN {{ x }} < '' THEN {{ x }} <> 0 END
{%- else %}{{ x }}{% endif %}
{%- endmacro %}

{# Comparing with a number converts a string only if all of it is one. #}
{% macro text_as_double(x) %}CASE WHEN CAST({{ x }} AS NUMERIC) = {{ x }} THEN CAST({{ x }} AS REAL) END{% endmacro %}
{% macro finite(x) %}ABS({{ x }}) < 9e999{% endmacro %}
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

{% macro split_part(text, separator, n) %}sqlnb_split_part({{ text }}, {{ separator }}, {{ n }}){% endmacro %}
{% macro md5(x) %}sqlnb_md5({{ x }}){% endmacro %}
{% macro digest(x) %}{{ x }}{% endmacro %}
