{# The long shape: join the rows' values to the evidence, and sum by row and class.
   Returns: the JOIN that brings each row `r` those sums. `values` are SELECTs of row_id, term, value and amount. #}
{% from "score/values.sql" import added, bases, own_rows %}
{% set rows %}
SELECT c.row_id, COALESCE(b.k, e.k) AS k
    {%- for field in model.fields %}, c.amount * ({{ added(field) }}) AS {{ field | sql }}{% endfor %}

FROM ({{ d.union(values) }}) AS c
{{ own_rows(model) }}{{ bases(model) }}
{% endset %}
LEFT JOIN ({{ d.pivot(rows, ["row_id"], range(model.labels | length), model.fields) }}) AS t ON t.row_id = r.row_id
