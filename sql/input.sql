{# Returns: the start of a WITH clause: sqlnb_rows, the input's `cells` by name, and before them the weights that are read:
   sqlnb_weights, or the clauses of lookup.sql if they come `pivoted`. #}
{{ d.with_once() }}
{% if pivoted is defined and pivoted %}
{{ pivoted }}
{% elif weights %}
sqlnb_weights AS {{ d.materialized() }}(
{{ d.once(weights, "sqlnb_weights") }}
),
{% endif %}
sqlnb_rows AS {% if reread %}{{ d.materialized() }}{% endif %}(
{% set rows %}
    SELECT {% for name, x in cells.items() %}{{ between(loop, ", ") }}{{ x }} AS {{ name }}{% endfor %}

    FROM {{ source }} AS src
    {% if guard %}
    WHERE {{ guard }}
    {% endif %}
    {{ fence }}
{% endset %}
{{ d.once(rows, "sqlnb_rows") if reread else rows }}
)
