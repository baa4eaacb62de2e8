{# Returns: the JOIN that brings each row `r` the sums that a `stage` works out for it on the side:
   for all rows at once or, if `lateral`, only for those that are asked for. #}
{% set sums %}{% include "sums.sql" %}{% endset %}
{% if lateral %}
LEFT JOIN LATERAL ({{ sums }}) AS {{ stage.name }} ON 1 = 1
{% else %}
JOIN ({{ sums }}) AS {{ stage.name }} ON {{ stage.name }}.row_id = r.row_id
{% endif %}
