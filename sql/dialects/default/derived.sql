{# Features that are derived from a column: the parts of a time, and the members of a JSON object.
   sqlnb/method/derived.py says the same in Python.

   An engine must also define:
     matches(text, pattern), match_of(text, pattern)   whether a pattern is found; the text that it finds
     timestamp(day, clock, shift)     2024-05-01 at 10:30, less `shift` minutes. NULL if there is no such day
     bucket(x, cuts)                  how many cuts are at most `x`, which it reads once; else NULL or -1
     json_document(x, type)           a column as the engine's JSON. NULL if it is not JSON
     json_scalar(document, path)      a string's characters, a number's digits, true or false. NULL for anything else
     json_list(document, path)        a list of an array's scalars, less the empty ones. Never NULL #}

{# A column as a timestamp in UTC. NULL if it is a string in another notation than ISO 8601's. #}
{% macro as_time(x, type) %}{{ x if type.dated and not type.zoned else d.text_as_time(d.as_text(x)) }}{% endmacro %}

{# A string in one of sqlnb/core/notations.py, whose `steps` these are, in ISO 8601. #}
{% macro in_iso(x, notation, steps) -%}
{% if steps %}{{ d.substitute(d.in_iso(x, notation, steps[:-1]), *steps[-1]) }}
{%- else %}{{ d.time_string(x) }}{% endif %}
{%- endmacro %}
{% macro time_string(x) %}{{ d.as_text(x) }}{% endmacro %}

{% macro text_as_time(text) -%}
{% set clock = "([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?" %}
{% set zone = " ?(Z|[-+][01][0-9](:?[0-5][0-9])?)" %}
{% set day = "[1-9][0-9]{3}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])" %}
{% set given %}COALESCE(NULLIF(SUBSTR({{ text }}, 12, 5), {{ "" | text }}), {{ "00:00" | text }}){% endset %}
CASE WHEN {{ d.matches(text, "^" ~ day ~ "([ T]" ~ clock ~ ")?$") }}
        THEN {{ d.timestamp(d.start_of(text, 10), given, 0) }}
    WHEN {{ d.matches(text, "^" ~ day ~ "[ T]" ~ clock ~ zone ~ "$") }}
        THEN {{ d.timestamp(d.start_of(text, 10), given, d.zone_minutes(text, 17)) }}
    WHEN {{ d.matches(text, "^" ~ clock ~ "(" ~ zone ~ ")?$") }}
        THEN {{ d.timestamp("2001-01-02" | text, d.start_of(text, 5), d.zone_minutes(text, 6)) }} END
{%- endmacro %}

{# The offset from UTC that ends a time's text, after `start`. #}
{% macro zone_minutes(text, start) -%}
{% set rest %}REPLACE(SUBSTR({{ text }}, {{ start }}), ':', {{ "" | text }}){% endset %}
{% set digits %}RPAD(NULLIF({{ d.match_of(rest, "[-+][0-9]+") }}, {{ "" | text }}), 5, '0'){% endset %}
{% set zone = d.as_integer(digits) %}
COALESCE(({{ zone }} - {{ zone }} % 100) * 3 / 5 + {{ zone }} % 100, 0)
{%- endmacro %}

{# hour, day or month; or weekday, from 1 for Monday. #}
{% macro time_part(time, part) -%}
{% set extracted %}EXTRACT({{ ("ISODOW" if part == "weekday" else part | upper) | sql }} FROM {{ time }}){% endset %}
{{ d.as_integer(extracted) }}
{%- endmacro %}

{% macro json_text(document) %}{{ d.as_text(document) }}{% endmacro %}

{# A number, or a string that holds one, as a double. #}
{% macro json_number(document, path) %}{{ d.text_as_double(d.as_text(d.json_scalar(document, path))) }}{% endmacro %}

{# A function of a document and a path. SQLite and MariaDB find a key only as it is written, so "café" is also sought
   as "caf\u00e9". #}
{% macro json_call(function, document, path) -%}
{% if path.escaped != path.plain %}COALESCE({{ function | sql }}({{ document }},
    {{ path.escaped | text }}), {% endif -%}
{{ function | sql }}({{ document }}, {{ path.plain | text }}){% if path.escaped != path.plain %}){% endif %}
{%- endmacro %}
