{# Returns: the start of a WITH clause: sqlnb_rows, the input's `cells` by name, and sqlnb_weights if it is read. #}
WITH
{% if weights %}
sqlnb_weights AS {{ d.materialized() }}(
{{ weights }}
),
{% endif %}
sqlnb_rows AS {% if reread %}{{ d.materialized() }}{% endif %}(
    SELECT {% for name, x in cells.items() %}{{ between(loop, ", ") }}{{ x }} AS {{ name }}{% endfor %}

    FROM {{ source }} AS src
    {% if guard %}
    WHERE {{ guard }}
    {% endif %}
)
