{# Returns: the JOIN that brings each row `r` the sum of its tokens' weights, a column for each class.
   `lateral` sums within the row. Otherwise all documents are summed by their keys and joined back, and
   `by_pieces` then tokenises each distinct run between spaces only once.
   Unknown tokens add nothing, but are part of the document's length. #}
{% from "formulas.sql" import token_amount %}
{% macro sums() %}
{% for name in columns %}{{ between(loop, ", ") }}SUM(w.{{ name }}) * {{ token_amount("COUNT(*)" | sql, length_power) }} AS {{ name }}{% endfor %}
{% endmacro %}
{% macro weighed(relation) -%}
{% if length_power %}LEFT {% endif %}JOIN {{ d.keyed("(" ~ relation ~ ")") }} AS w ON {{ d.same_text("w.value", "t.token") }}
{%- endmacro %}
{% set key %}r.d{{ term }}{% endset %}
{% if lateral %}
LEFT JOIN LATERAL (
    SELECT {{ sums() }}
    FROM {{ d.items(tokens) }} AS t
    {{ weighed(lookup) }}
) AS {{ alias }} ON 1 = 1
{% else %}
{% set documents = d.documents("sqlnb_rows" | sql, key, document) %}
{% macro piece_weights() %}
    {% set pieces %}(SELECT DISTINCT p.token AS x{{ term }} FROM ({{ d.explode(documents, [], d.pieces(document)) }}) AS p){% endset %}
    SELECT t.x{{ term }} AS value, {{ sums() }}
    FROM ({{ d.explode(pieces, [document], tokens) }}) AS t
    {{ weighed(lookup) }}
    GROUP BY t.x{{ term }}
{% endmacro %}
{% set summed %}
    SELECT t.d{{ term }}, {{ sums() }}
    FROM ({{ d.explode(d.overrated(documents), [key], d.pieces(document) if by_pieces else tokens) }}) AS t
    {{ weighed(piece_weights() if by_pieces else lookup) }}
    GROUP BY t.d{{ term }}
{% endset %}
LEFT JOIN ({{ d.many(summed) }}) AS {{ alias }} ON {{ alias }}.d{{ term }} = {{ key }}
{% endif %}
