{# PostgreSQL. #}

{# The subquery keeps the planner from evaluating the cast ahead of time. #}
{% macro fail(message) %}CAST((SELECT {{ message | text }}) AS INTEGER){% endmacro %}

{% macro as_text(x) %}(CAST({{ x }} AS TEXT) COLLATE "C"){% endmacro %}
{% macro default_collation(x) %}({{ x }} COLLATE "default"){% endmacro %}
{% macro find(needle, text) %}STRPOS({{ text }}, {{ needle }}){% endmacro %}

{# A failed cast raises, so only what is sure to fit is cast. The usual number needs no trimming. #}
{% macro text_as_double(x) -%}
{% set usual = "[-+]?([0-9]{1,100}([.][0-9]{0,100})?|[.][0-9]{1,100})([eE][-+]?[01]?[0-9]{1,2})?" %}
{% set extreme = "[-+]?[1-9]([.][0-9]{0,100})?[eE][-+]?(2[0-9][0-9]|30[0-7])" %}
CASE WHEN {{ x }} ~ {{ ("^" ~ usual ~ "$") | text }} THEN {{ d.as_double(x) }}
    WHEN {{ d.trim_spaces(x) }} ~ {{ ("^(" ~ usual ~ "|" ~ extreme ~ ")$") | text }}
    THEN {{ d.as_double(d.trim_spaces(x)) }} END
{%- endmacro %}

{# A cast to text follows DateStyle, IntervalStyle, TimeZone and bytea_output, and a view's reader may have any.
   These give what it gives by default, in UTC. JSON has times in ISO 8601. #}
{% macro printed(x, type) -%}
{% set text %}
{% if type.native == "date" %}{{ _iso(x) }}
{%- elif type.zoned %}regexp_replace({{ _spaced(x, " AT TIME ZONE 'UTC'") }}, '(?<=[0-9])(?=( BC)?$)', '+00')
{%- elif type.dated %}{{ _spaced(x) }}
{%- elif type.native == "interval" %}{{ _interval(x) }}
{%- elif type.native == "bytea" %}chr(92) || 'x' || encode({{ x }}, 'hex')
{%- elif type.family == Family.TIME and not type.native -%}
CASE WHEN pg_typeof({{ x }}) = 'interval'::regtype THEN {{ _by_default(x, ["interval"]) }} ELSE {{ _iso(x) }} END
{%- elif type.family == Family.OTHER and type.parts is defined %}{{ _by_default(x, type.parts) }}
{%- else %}{{ x }}{% endif %}
{%- endset %}
{{ d.as_text(text) }}
{%- endmacro %}

{% macro _iso(x, zone="") %}(to_jsonb({{ x }}{{ zone | sql }}) #>> '{}'){% endmacro %}
{% macro _spaced(x, zone="") %}replace({{ _iso(x, zone) }}, 'T', ' '){% endmacro %}

{% macro in_utc(text) -%}
{% set instant %}CAST({{ text }} AS TIMESTAMPTZ){% endset %}
{{ d.as_text(_spaced(instant, " AT TIME ZONE 'UTC'")) }}
{%- endmacro %}

{# A part has a plus sign if the one before it is negative. From version 17 an interval may be infinite. #}
{% macro _interval(x) -%}
{% set clock %}({{ x }} - date_trunc('day', {{ x }})){% endset %}
CASE WHEN NOT isfinite({{ x }}) THEN CAST({{ x }} AS TEXT) ELSE regexp_replace(regexp_replace(regexp_replace(
    format('%s years %s mons %s days ',
        EXTRACT(YEAR FROM {{ x }}), EXTRACT(MONTH FROM {{ x }}), EXTRACT(DAY FROM {{ x }}))
    || CASE WHEN {{ clock }} < INTERVAL '0' THEN '-' || {{ _clock(clock, "-") }} ELSE {{ _clock(clock) }} END,
    '(?<![0-9])0 [a-z]+ |[.]0*$|(?<=[.][0-9]*)0+$|(?<=(^| )1 [a-z]+)s', '', 'g'),
    ' 00:00:00$', ''),
    '(?<=-[0-9]+ [a-z]+ )(?=[0-9])', '+', 'g') END
{%- endmacro %}
{% macro _clock(x, sign="") %}to_char({{ sign | sql }}{{ x }}, 'HH24:MI:SS.US'){% endmacro %}

{# What holds times, bytes or floats among other things is not written anew. It fails where it would be misread. #}
{% macro _by_default(x, parts) -%}
{% set needs = [
    ("DateStyle", "ISO", "^ISO", ["date", "timestamp without time zone", "timestamp with time zone"]),
    ("IntervalStyle", "postgres", "^postgres$", ["interval"]),
    ("bytea_output", "hex", "^hex$", ["bytea"]),
    ("extra_float_digits", "1", "^[1-3]$", ["real", "double precision"]),
] %}
CASE{% for setting, value, pattern, types in needs if types | select("in", parts) | list %}
    WHEN (SELECT current_setting({{ setting | text }}) !~ {{ pattern | text }}) THEN CAST({{ d.fail(
        "sqlnb: A column's text depends on the session. Set " ~ setting ~ " to " ~ value ~ ". [sqlnb]"
    ) }} AS TEXT)
{%- endfor %} WHEN true THEN CAST({{ x }} AS TEXT) END
{%- endmacro %}

{# A value as the function for one row is given it. JSON's null is missing, as is what jsonb cannot hold: a NUL, or
   half of a surrogate pair. #}
{% macro json_spelling(x, type) -%}
{% if type.parts is defined and type.native != "jsonb" and "json" in type.parts %}
{% set pairs = "\\\\+ud[89ab]..\\\\+ud[c-f].." %}
CASE WHEN regexp_replace(CAST({{ x }} AS TEXT), {{ pairs | text }}, '', 'gi') !~* {{ "\\\\u(0000|d[89a-f])" | text }}
    THEN {{ _iso(x) }} END
{%- else %}{{ _iso(x) }}{% endif %}
{%- endmacro %}

{# An array that does not start at 1 prints as [0:1]={7,8}. JSON and Python keep only its items. #}
{% macro without_bounds(text) %}SUBSTR({{ text }}, STRPOS({{ text }}, '{')){% endmacro %}

{# The text of a range, array or composite, with each timestamp that matches `pattern` in UTC. #}
{% macro instants_in_utc(text, pattern) -%}
(SELECT string_agg(concat(p.text, {{ d.in_utc("i.found[1]" | sql) }} || '+00'), '' ORDER BY p.n)
    FROM regexp_split_to_table({{ text }}, {{ pattern | text }}) WITH ORDINALITY AS p (text, n)
    LEFT JOIN regexp_matches({{ text }}, {{ pattern | text }}, 'g') WITH ORDINALITY AS i (found, n) ON i.n = p.n)
{%- endmacro %}

{# Unless extra_float_digits is above 0, a cast rounds. Then the shortest digits that give `x` back are sought. #}
{% macro double_text(x) -%}
{% set digits -%}
regexp_replace(CASE WHEN ABS({{ x }}) > 1.79e308 THEN {{ _scientific(x, 16) }}
{%- for places in (14, 15) %} WHEN CAST({{ _scientific(x, places) }} AS FLOAT8) = {{ x }}
    THEN {{ _scientific(x, places) }}{% endfor %}
 ELSE {{ _scientific(x, 16) }} END, '^ |[.]?0*(?=e)', '', 'g')
{%- endset %}
{% set text -%}
CASE WHEN CAST(current_setting('extra_float_digits') AS INTEGER) > 0 THEN CAST({{ x }} AS TEXT)
    WHEN ABS({{ x }}) >= 1e-4 AND ABS({{ x }}) < 1e15 THEN CAST(CAST({{ digits }} AS NUMERIC) AS TEXT)
    ELSE {{ digits }} END
{%- endset %}
{{ d.as_text(text) }}
{%- endmacro %}
{% macro _scientific(x, places) %}to_char({{ x }}, '9.{{ ("9" * places) | sql }}EEEE'){% endmacro %}

{% macro is_string(x) -%}
(pg_typeof({{ x }}) <> ALL(CAST('{float8,int4,int8,numeric,float4,int2}' AS regtype[])))
{%- endmacro %}
{% macro is_digits(text) %}{{ text }} ~ '^-?[1-9][0-9]*$'{% endmacro %}
