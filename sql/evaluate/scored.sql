{# Returns: a WITH clause that ends in sqlnb_scored, the SELECT `scored`. That may read `dealt` as sqlnb_dealt. #}
{{ d.with_once() }}
{% if dealt %}
sqlnb_dealt AS {{ d.materialized() }}(
{{ d.once(dealt, "sqlnb_dealt") }}
),
{% endif %}
sqlnb_scored AS {{ d.materialized() }}(
{{ d.once(scored, "sqlnb_scored") }}
)
