{# Returns: a relation: a share `rate` of the rows of `source`. `rates` holds rare labels' own. #}
{% from "inputs/sample/spread.sql" import is_drawn %}
{% macro own_rate() -%}
CASE {{ label }}{% for name, own in rates.items() %} WHEN {{ name | text }} THEN {{ own | double }}{% endfor %}

    ELSE {{ rate | double }} END
{%- endmacro %}
(
    SELECT src.*
    FROM (SELECT {{ columns | join }}, {{ d.row_number() }} AS sqlnb_row FROM {{ source }} AS src) AS src
    WHERE {{ is_drawn("src.sqlnb_row" | sql, own_rate() if rates else rate | double) }}
)
