{# Returns: a WITH clause that ends in sqlnb_scores: each input row's carried columns, and for each class k
     evidence<k>  its score: ln prior + the sum of its features' log likelihoods
     zeros<k>     how many of those factors were 0, if any can be
   The joins come from long.sql and wide.sql. Engines limit the joins of a SELECT, so there may be several `stages`. #}
{% include "score/rows.sql" %}
{% for stage in stages %},
{{ stage.name }} AS (
    SELECT {{ d.join_hints(stage.aliases) }}{% for name in stage.carry %}r.{{ name }}, {% endfor %}
    {%- for name, certain, others in stage.sums %}{{ between(loop, ",") }}
        {{ d.sum_all(certain) }}{% if others %} + {{ d.sum_present(others, bulk) }}{% endif %} AS {{ name }}
    {%- endfor %}

    {% if stage.computed %}
    FROM (
        SELECT r.*{% for name, x in stage.computed.items() %}, {{ x }} AS {{ name }}{% endfor %}

        FROM {{ stage.reads }} AS r{{ barrier }}
    ) AS r
    {% else %}
    FROM {{ stage.reads }} AS r
    {% endif %}
    {% for join in stage.joins %}
    {{ join }}
    {% endfor %}
    {{ barrier }}
)
{%- endfor %}
