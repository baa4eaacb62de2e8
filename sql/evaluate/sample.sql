{# Returns: the `columns` of about a share `rate` of the rows, spread evenly however they are sorted. #}
{% if row_ids %}
SELECT {{ columns | join }}
FROM {{ source }} AS src
WHERE ({{ d.row_id() }} % 14930352 * 9227465) % 14930352 < 14930352 * {{ rate | double }}
{% else %}
{% set rates = {} %}
SELECT {{ columns | join }}
FROM {% include "inputs/sample/share.sql" %} AS src
{% endif %}
