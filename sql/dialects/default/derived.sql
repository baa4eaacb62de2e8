{# Features that are derived from a column: the parts of a time, and the members of a JSON object.
   sqlnb/method/derived.py says the same in Python. What is `shared` is worked out once a row: see core/sharing.py. #}

{# A column as a timestamp in UTC. NULL if it is a string that the notation does not read. #}
{% macro as_time(x, type, notation, steps) -%}
{{ d.typed_time(x, type) if type.dated else d.written_time(x, notation, steps) }}
{%- endmacro %}
{% macro typed_time(x, type) %}{{ d.written_time(x, "iso", ()) if type.zoned else x }}{% endmacro %}
{% macro written_time(x, notation, steps) -%}
{{ shared(d.text_as_time(shared(d.in_iso(x, notation, steps)))) }}
{%- endmacro %}

{# A string in one of sqlnb/core/notations.py, whose `steps` these are, in ISO 8601. #}
{% macro in_iso(x, notation, steps) -%}
{% if steps %}{{ d.substitute(d.in_iso(x, notation, steps[:-1]), *steps[-1]) }}
{%- else %}{{ d.plainly_spaced(d.time_string(x)) }}{% endif %}
{%- endmacro %}
{% macro time_string(x) %}{{ d.as_text(x) }}{% endmacro %}

{# Less any space round it, and with plain spaces for those that do not break. #}
{% macro plainly_spaced(text) -%}
{% set unbreaking = "\xa0\u202f" | select("in", dialect.spaces) | list %}
{% for _ in unbreaking %}REPLACE({% endfor %}{{ d.trim_time(text) }}
    {%- for space in unbreaking %}, {{ d.invisible(space) }}, {{ " " | text }}){% endfor %}
{%- endmacro %}
{% macro trim_time(text) %}{{ d.trim_spaces(text) }}{% endmacro %}

{# A timestamp in UTC. NULL if the text is not ISO 8601. #}
{% macro text_as_time(text) -%}
{% set clock = "([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?" %}
{% set zone = " ?(Z|[-+][01][0-9](:?[0-5][0-9])?)" %}
{% set day = "[1-9][0-9]{3}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])" %}
{% set given %}COALESCE(NULLIF(SUBSTR({{ text }}, 12, 5), {{ "" | text }}), {{ "00:00" | text }}){% endset %}
CASE WHEN {{ d.matches(text, "^" ~ day ~ "([ T]" ~ clock ~ ")?$") }}
        THEN {{ d.timestamp(d.start_of(text, 10), given, 0) }}
    WHEN {{ d.matches(text, "^" ~ day ~ "[ T]" ~ clock ~ zone ~ "$") }}
        THEN {{ d.timestamp(d.start_of(text, 10), given, _zone_minutes(text, 17)) }}
    WHEN {{ d.matches(text, "^" ~ clock ~ "(" ~ zone ~ ")?$") }}
        THEN {{ d.timestamp("2001-01-02" | text, d.start_of(text, 5), _zone_minutes(text, 6)) }} END
{%- endmacro %}

{# The offset from UTC that ends a time's text, after `start`. #}
{% macro _zone_minutes(text, start) -%}
{% set rest %}REPLACE(SUBSTR({{ text }}, {{ start }}), ':', {{ "" | text }}){% endset %}
{% set digits %}RPAD(NULLIF({{ d.match_of(rest, "[-+][0-9]+") }}, {{ "" | text }}), 5, '0'){% endset %}
{% set zone = d.as_integer(digits) %}
COALESCE(({{ zone }} - {{ zone }} % 100) * 3 / 5 + {{ zone }} % 100, 0)
{%- endmacro %}

{# hour, day or month; or weekday, from 1 for Monday. #}
{% macro time_part(time, part) -%}
{% set extracted %}EXTRACT({{ part | upper | sql }} FROM {{ time }}){% endset %}
{{ d.as_integer(d.weekday(time) if part == "weekday" else extracted) }}
{%- endmacro %}

{% macro json_text(document) %}{{ d.as_text(document) }}{% endmacro %}

{# The text of JSON, less what only some parsers take: NaN and Infinity become null, and \u0000 a space. #}
{% macro json_mended(text) -%}
CASE WHEN {% for odd in ("NaN", "Infinity", "u0000") %}{{ between(loop, " OR ") }}{{ _holds(text, odd) }}{% endfor %}

    THEN {{ _json_finite(d.json_escaped(text)) }}
    ELSE {{ text }} END
{%- endmacro %}
{% macro _holds(text, part) %}{{ d.find(part | text, text) }} > 0{% endmacro %}

{# The same JSON, in which every quote starts or ends a string, and every backslash starts an escape. #}
{% macro json_escaped(text) -%}
{{ d.replace_all(text, {"\\\\": "\\u005c", '\\"': "\\u0022", "\\u0000": "\\u0020"}) }}
{%- endmacro %}

{# A tab, which no string can hold, marks the words that lie between the strings. #}
{% macro _json_finite(text) -%}
{{ d.substitute(d.substitute(text, '("[^"]*")|(NaN|-?Infinity)', "$1\t$2"), "\t(NaN|-?Infinity)", "\tnull") }}
{%- endmacro %}

{# Whether JSON escapes one half of a character beyond U+FFFF without the other. #}
{% macro has_lone_surrogate(text) -%}
{% set high, low = "[\\\\]u[dD][89abAB]..", "[\\\\]u[dD][c-fC-F].." %}
{% set lone = high ~ "(?!" ~ low ~ ")|(?<!" ~ high ~ ")" ~ low %}
CASE WHEN {{ _holds(text, "\\u") }} THEN {{ d.matches(d.replace_all(text, {"\\\\": "/"}), lone) }} ELSE FALSE END
{%- endmacro %}

{# One text for all the ways to write a number: 2.5 for 2.50, and 100 for 1e2. Whole numbers keep their digits, but
   for a round one beyond 1e18, since PostgreSQL writes 1e20 out in full. #}
{% macro json_number_text(text, double) -%}
CASE WHEN {{ d.is_digits(text) }} AND (LENGTH({{ text }}) < 19 OR LENGTH({{ d.trim_end(text, "0") }}) > 15)
    THEN {{ text }} ELSE {{ d.number_text(double, Family.FLOAT) }} END
{%- endmacro %}

{# A number, or a string that holds one, as a double. #}
{% macro json_number(parent, key) -%}
{{ d.text_as_double(d.as_text(d.json_written(d.json_member(parent, key)))) }}
{%- endmacro %}
