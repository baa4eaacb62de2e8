{% macro matches(text, pattern) %}regexp_matches({{ text }}, {{ pattern | text }}){% endmacro %}
{% macro match_of(text, pattern) %}regexp_extract({{ text }}, {{ pattern | text }}){% endmacro %}

{% macro timestamp(day, clock, shift) -%}
TRY_CAST({{ day }} || ' ' || {{ clock }} || ':00' AS TIMESTAMP){% if shift %}
    - to_minutes({{ d.as_integer(shift) }}){% endif %}
{%- endmacro %}

{# An enum's JSON would be a string. #}
{% macro json_document(x, type) -%}
{% if type.choices %}TRY_CAST(CAST({{ x }} AS VARCHAR) AS JSON)
{%- elif type.family == Family.ANY -%}
CASE WHEN typeof({{ x }}) LIKE 'ENUM%' THEN TRY_CAST(CAST({{ x }} AS VARCHAR) AS JSON)
    ELSE TRY_CAST({{ x }} AS JSON) END
{%- else %}TRY_CAST({{ x }} AS JSON){% endif %}
{%- endmacro %}

{% macro json_scalar(document, path) -%}
(CAST(json_value({{ document }}, {{ path.plain | text }}) AS JSON) ->> '$')
{%- endmacro %}

{% macro json_list(document, path) -%}
COALESCE([item ->> '$' FOR item IN TRY_CAST(json_extract({{ document }}, {{ path.plain | text }}) AS JSON[])
    IF json_type(item) NOT IN ('OBJECT', 'ARRAY') AND (item ->> '$') <> ''], [])
{%- endmacro %}

{% macro bucket(x, cuts) -%}
{% from "match/codes.sql" import bin %}
list_transform([{{ x }}], lambda v: {{ bin(d.bounded("v" | sql), "v" | sql, cuts, range(cuts | length + 1), -1) }})[1]
{%- endmacro %}
