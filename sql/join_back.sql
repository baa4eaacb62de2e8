{# Returns: the JOIN that brings each row `r` the sums that a `stage` works out for it on the side. #}
LEFT JOIN (
{% include "sums.sql" %}

) AS {{ stage.name }} ON {{ stage.name }}.row_id = r.row_id
