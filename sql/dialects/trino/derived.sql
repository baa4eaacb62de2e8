{% macro matches(text, pattern) %}regexp_like({{ text }}, {{ own.pattern(pattern) }}){% endmacro %}
{% macro match_of(text, pattern) %}regexp_extract({{ text }}, {{ own.pattern(pattern) }}){% endmacro %}

{% macro typed_time(x, type) %}CAST({{ d.read(x, type) }} AS TIMESTAMP(6)){% endmacro %}
{% macro timestamp(day, clock, shift) -%}
date_add('minute', -({{ shift }}), TRY_CAST({{ day }} || ' ' || {{ clock }} AS TIMESTAMP(0)))
{%- endmacro %}
{% macro weekday(time) %}day_of_week({{ time }}){% endmacro %}

{% macro json_document(x, type) -%}
{% set text = shared(d.json_mended(d.printed(x, type))) %}
{{ shared("CASE WHEN NOT %s THEN TRY(json_parse(%s)) END" | safe | format(d.has_lone_surrogate(text), text)) }}
{%- endmacro %}
{% macro json_text(document) %}json_format({{ document }}){% endmacro %}

{% macro json_member(parent, key) -%}
element_at({{ shared("TRY_CAST(%s AS MAP(VARCHAR, JSON))" | safe | format(parent)) }}, {{ key | text }})
{%- endmacro %}
{% macro json_written(member) %}json_extract_scalar({{ member }}, '$'){% endmacro %}

{% macro _scalar(item) -%}
{% set text = "json_format(%s)" | safe | format(item) %}
CASE WHEN substr({{ text }}, 1, 1) IN ('"', 't', 'f') THEN {{ d.json_written(item) }}
    ELSE {{ d.json_number_text(text, d.text_as_double(text)) }} END
{%- endmacro %}

{% macro json_scalar(parent, key) -%}
transform(ARRAY[{{ d.json_member(parent, key) }}], item -> {{ _scalar("item" | sql) }})[1]
{%- endmacro %}

{% macro json_list(parent, key) -%}
COALESCE(filter(transform(TRY_CAST({{ d.json_member(parent, key) }} AS ARRAY(JSON)),
        item -> {{ _scalar("item" | sql) }}),
    item -> item <> ''), ARRAY[])
{%- endmacro %}

{% macro bucket(x, cuts) -%}
transform(ARRAY[{{ x }}], v -> IF(is_finite(v), width_bucket(v, {{ dialect.array(cuts, Family.FLOAT) }})))[1]
{%- endmacro %}
