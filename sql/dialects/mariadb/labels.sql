{% macro different_items(list, step) -%}
{% set item = d.as_text(step("j.token" | sql)) %}
(
    SELECT CONCAT('[', CONCAT_WS(',', GROUP_CONCAT(DISTINCT JSON_QUOTE({{ item }})), '"",""'), ']')
    FROM {{ own.json_items(list) }} AS j WHERE LENGTH({{ item }}) > 0
)
{%- endmacro %}
