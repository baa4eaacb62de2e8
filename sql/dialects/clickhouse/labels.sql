{% macro split_at_commas(text) %}splitByChar(',', {{ own.or_empty(text) }}){% endmacro %}

{% macro different_items(list, step) -%}
arrayDistinct(arrayFilter(item -> item <> '', arrayMap(item -> {{ own.or_empty(step("item" | sql)) }}, {{ list }})))
{%- endmacro %}

{% macro with_item(list, text) %}arrayPushBack({{ list }}, {{ text }}){% endmacro %}
{% macro has_item(list, text) %}has({{ list }}, {{ text }}){% endmacro %}
{% macro list_if(condition, list) %}if({{ condition }}, {{ list }}, []){% endmacro %}

{% macro typed_list(list, family) -%}
CAST({{ list }} AS Array({% if family == Family.INTEGER %}Int64{% else %}String{% endif %}))
{%- endmacro %}

{% macro ranked_items(items, scores, chosen, key, separator) -%}
{% set list -%}
arrayMap(s -> {{ dialect.array(items, Family.TEXT) }}[s.2 + 1], arraySort(s -> (-{{ key("s.1" | sql) }}, s.2),
    arrayFilter(s -> ifNull({{ chosen("s.1" | sql, "s.2" | sql) }}, 0),
        arrayZip([{{ scores | join }}], range({{ scores | length }})))))
{%- endset %}
{% if separator %}arrayStringConcat({{ list }}, {{ separator | text }}){% else %}{{ list }}{% endif %}
{%- endmacro %}
