{% macro matches(text, pattern) -%}
match({{ text }}, {{ ("(?-s)" * ("." in pattern.replace("[.]", "")) ~ pattern) | text }})
{%- endmacro %}
{% macro match_of(text, pattern) %}extract({{ text }}, {{ pattern | text }}){% endmacro %}

{# A time is its text, 2024-05-01 10:30:00, since the engine's own types have ended at 1900 and 2299. #}
{% macro typed_time(x, type) %}toString(toDateTime64({{ x }}, 0, 'UTC')){% endmacro %}
{% macro time_string(x) %}{{ d.any_text(x) }}{% endmacro %}

{% macro _minutes_as_time(minutes) -%}
{% set minute %}positiveModulo({{ minutes }}, 1440){% endset %}
fromModifiedJulianDayOrNull(toInt32(intDiv({{ minutes }} - {{ minute }}, 1440)))
    || ' ' || leftPad(toString(intDiv({{ minute }}, 60)), 2, '0') || ':' || leftPad(toString({{ minute }} % 60), 2, '0')
    || ':00'
{%- endmacro %}
{% macro _day_number(day) %}toModifiedJulianDayOrNull({{ day }}){% endmacro %}
{% macro _digits(text, start) %}toInt64OrNull(substring({{ text }}, {{ start }}, 2)){% endmacro %}
{% macro timestamp(day, clock, shift) -%}
{% set minutes -%}
toInt64({{ _day_number(day) }}) * 1440 + {{ _digits(clock, 1) }} * 60 + {{ _digits(clock, 4) }} - toInt64({{ shift }})
{%- endset %}
{{ d.in_steps(minutes, [_minutes_as_time]) }}
{%- endmacro %}

{% macro weekday(time) -%}
(positiveModulo({{ _day_number("substring(%s, 1, 10)" | safe | format(time)) }} + 2, 7) + 1)
{%- endmacro %}
{% macro time_part(time, part) -%}
{{ d.as_integer(d.weekday(time)) if part == "weekday" else _digits(time, {"month": 6, "day": 9, "hour": 12}[part]) }}
{%- endmacro %}

{# The parser refuses a number beyond 64 bits, and rewrites the others. So each becomes a string that starts with a NUL,
   which `json_mended` has taken from all the others. A tab, which no string can hold, marks the gaps between them. #}
{% macro _with_numbers_as_strings(text) -%}
{% set string, number = '"(?:[^"\\\\]|\\\\.)*"', "-?(?:0|[1-9][0-9]*)(?:[.][0-9]+)?(?:[eE][-+]?[0-9]+)?" %}
{% set marked = d.substitute(text, "(" ~ string ~ ")|(" ~ number ~ ")", "$1\t$2") %}
{{ d.substitute(marked, "\t(" ~ number ~ ")", '"\\\\u0000$1"') }}
{%- endmacro %}

{% macro json_document(x, type) -%}
{% set written = "toJSONString(%s)" | safe | format(x) if type.family == Family.OTHER else d.as_text(x) %}
{% set text = shared(_with_numbers_as_strings(d.json_mended(written))) %}
{{ shared("CASE WHEN isValidJSON(%s) THEN %s END" | safe | format(text, text)) }}
{%- endmacro %}
{% macro json_text(document) %}{{ d.substitute(document, '"\\\\u0000([^"]*)"|(")\t', "$1$2") }}{% endmacro %}

{% macro json_member(parent, key) -%}
{% set members = shared("JSONExtractKeysAndValuesRaw(%s)" | safe | format(own.or_empty(parent))) %}
nullIf(arrayLast(member -> member.1 = {{ key | text }}, {{ members }}).2, '')
{%- endmacro %}
{% macro json_written(member) -%}
CASE WHEN {{ member }} LIKE '"%' THEN replaceOne(JSONExtractString({{ member }}), '\0', '') END
{%- endmacro %}

{% macro _number_text(text) %}{{ d.json_number_text(text, d.text_as_double(text)) }}{% endmacro %}
{% macro _scalar(item) -%}
CASE WHEN {{ item }} IN ('true', 'false') THEN {{ item }}
    WHEN startsWith({{ item }}, '"\\u0000') THEN {{ d.in_steps(d.json_written(item), [_number_text]) }}
    ELSE {{ d.json_written(item) }} END
{%- endmacro %}

{% macro json_scalar(parent, key) -%}
arrayMap(item -> {{ _scalar("item" | sql) }}, [{{ d.json_member(parent, key) }}])[1]
{%- endmacro %}

{% macro json_list(parent, key) -%}
arrayFilter(item -> item <> '', arrayMap(item -> {{ own.or_empty(_scalar("item" | sql)) }},
    JSONExtractArrayRaw({{ own.or_empty(d.json_member(parent, key)) }})))
{%- endmacro %}

{% macro bucket(x, cuts) -%}
arrayMap(v -> if(isFinite(v),
    toInt32(arrayCount(cut -> ifNull(cut <= v, 0), {{ dialect.array(cuts, Family.FLOAT) }})), -1), [{{ x }}])[1]
{%- endmacro %}
