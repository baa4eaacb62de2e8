{% macro split_at_commas(text) %}string_to_array({{ text }}, ','){% endmacro %}

{% macro different_items(list, step) -%}
ARRAY(
    SELECT DISTINCT u.item
    FROM (SELECT {{ d.as_text(step("u.item" | sql)) }} AS item FROM unnest({{ list }}) AS u (item)) AS u
    WHERE u.item <> '')
{%- endmacro %}

{% macro with_item(list, text) %}array_append({{ list }}, {{ d.as_text(text) }}){% endmacro %}
{% macro has_item(list, text) %}({{ text }} = ANY({{ list }})){% endmacro %}

{% macro ranked_items(items, scores, chosen, key, separator) -%}
(
    SELECT {{ d.gathered("s.item" | sql, (key("s.score" | sql) ~ " DESC, s.place ASC") | sql, separator) }}
    FROM unnest({{ dialect.array(items, Family.TEXT) }}, ARRAY[{{ scores | join }}])
        WITH ORDINALITY AS s (item, score, place)
    WHERE {{ chosen("s.score" | sql, "(s.place - 1)" | sql) }}
)
{%- endmacro %}
