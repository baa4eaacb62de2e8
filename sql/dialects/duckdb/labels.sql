{% macro split_at_commas(text) %}string_split({{ text }}, ','){% endmacro %}

{# A search of so short a list is quicker than list_distinct. #}
{% macro different_items(list, step) -%}
COALESCE(list_transform([list_transform({{ list }}, lambda item: {{ step("item" | sql) }})], lambda items:
    list_filter(items, lambda item, i: item <> '' AND list_position(items, item COLLATE "binary") = i))[1], [])
{%- endmacro %}

{% macro with_item(list, text) %}list_append({{ list }}, {{ text }}){% endmacro %}
{% macro has_item(list, text) %}list_contains({{ list }}, {{ text }} COLLATE "binary"){% endmacro %}

{% macro ranked_items(items, scores, chosen, key, separator) -%}
{% set list -%}
list_transform(list_sort(list_transform(
    list_filter(
        list_zip([{{ scores | join }}], range({{ scores | length }})),
        lambda s: {{ chosen("s[1]" | sql, "s[2]" | sql) }}),
    lambda s: {place: -{{ key("s[1]" | sql) }}, k: s[2]}
), 'ASC'), lambda s: {{ dialect.array(items, Family.TEXT) }}[s.k + 1])
{%- endset %}
{% if separator %}array_to_string({{ list }}, {{ separator | text }}){% else %}{{ list }}{% endif %}
{%- endmacro %}
