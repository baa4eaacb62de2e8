{% macro split_at_commas(text) %}split({{ text }}, ','){% endmacro %}

{% macro different_items(list, step) -%}
COALESCE(array_distinct(filter(transform({{ list }}, item -> {{ step("item" | sql) }}), item -> item <> '')), ARRAY[])
{%- endmacro %}

{% macro with_item(list, text) %}({{ list }} || {{ d.as_text(text) }}){% endmacro %}
{% macro has_item(list, text) %}contains({{ list }}, {{ text }}){% endmacro %}

{% macro typed_list(list, family) %}CAST({{ list }} AS ARRAY({{ dialect.type(family) }})){% endmacro %}

{% macro ranked_items(items, scores, chosen, key, separator) -%}
{% set list -%}
transform(array_sort(transform(
    filter(zip({{ own.array_of(scores) }}, sequence(0, {{ scores | length - 1 }})),
        s -> {{ chosen("s[1]" | sql, "s[2]" | sql) }}),
    s -> ROW(0e0 - {{ key("s[1]" | sql) }}, s[2])
)), s -> {{ dialect.array(items, Family.TEXT) }}[s[2] + 1])
{%- endset %}
{% if separator %}array_join({{ list }}, {{ separator | text }}){% else %}{{ list }}{% endif %}
{%- endmacro %}
