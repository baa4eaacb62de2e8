{% macro split_at_commas(text) %}split({{ text }}, ','){% endmacro %}

{% macro different_items(list, step) -%}
COALESCE(array_distinct(filter(transform({{ list }}, item -> {{ step("item" | sql) }}), item -> item <> '')), array())
{%- endmacro %}

{% macro with_item(list, text) %}array_append({{ list }}, {{ text }}){% endmacro %}
{% macro has_item(list, text) %}array_contains({{ list }}, {{ text }}){% endmacro %}

{% macro typed_list(list, family) %}CAST({{ list }} AS ARRAY<{{ dialect.type(family) }}>){% endmacro %}

{% macro ranked_items(items, scores, chosen, key, separator) -%}
{% set list -%}
transform(sort_array(transform(
    filter(
        transform(array({{ scores | join }}), (score, k) -> struct(score AS score, k AS k)),
        s -> {{ chosen("s.score" | sql, "s.k" | sql) }}),
    s -> struct(-{{ key("s.score" | sql) }} AS place, s.k AS k)
)), s -> array({{ dialect.texts(items) }})[s.k])
{%- endset %}
{% if separator %}array_join({{ list }}, {{ separator | text }}){% else %}{{ list }}{% endif %}
{%- endmacro %}
