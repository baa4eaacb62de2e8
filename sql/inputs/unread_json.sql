{# Returns: of the first cells that are not blank, how many there are, and how many are JSON. #}
{% set first -%}
(SELECT {{ cell }} FROM {{ source }} AS src WHERE LENGTH(TRIM({{ d.as_text(cell) }})) > 0 LIMIT 100)
{%- endset %}
{% call(first) scan(first, d.barrier()) %}
SELECT COUNT(*), COUNT({{ d.json_document(cell, type) }}) FROM {{ first }} AS src
{% endcall %}
