{# Returns: the `columns` of about a share `rate` of the rows, spread evenly however they are sorted. #}
{% from "inputs/sample/spread.sql" import is_drawn %}
{% if row_ids %}
SELECT {{ columns | join }}
FROM {{ source }} AS src
WHERE {{ is_drawn(d.row_id(), rate | double) }}
{% else %}
{% set rates = {} %}
SELECT {{ columns | join }}
FROM {% include "inputs/sample/share.sql" %} AS src
{% endif %}
