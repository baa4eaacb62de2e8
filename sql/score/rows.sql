{# Returns: the start of a WITH clause: sqlnb_evidence if it is not stored, the `relations` that are made of it,
   and sqlnb_rows, the input's `cells` by name. If a later step will `reread` the rows, they are computed once.
   An engine that cannot do so works their row_id out from the cells that are `identifying`. #}
{% set select %}
{% call(relation) scan(rows.relation, barrier) %}
    SELECT
    {% for name, x in cells.items() %}
        {{ x }} AS {{ name }}{% if not loop.last %},{% endif %}

    {% endfor %}
    FROM {{ relation }} AS src
    {{ barrier }}
{% endcall %}
{% endset %}
{% if identifying %}
{% set select %}SELECT r.*, {{ d.row_key(identifying) }} AS row_id FROM ({{ select }}) AS r{% endset %}
{% endif %}
{{ d.with_once() }}
{% for name, relation in relations.items() %}
{{ name }} AS {{ d.materialized() }}(
{{ d.once(relation, name) }}
),
{% endfor %}
sqlnb_rows AS {% if reread %}{{ d.materialized() }}{% endif %}(
{{ d.once(select, "sqlnb_rows") if reread else select }}
)
