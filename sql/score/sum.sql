{# Returns: a WITH clause that ends in sqlnb_scores: each input row's carried columns, and for each class k
     evidence<k>  its score: ln prior + the sum of its features' log likelihoods
     zeros<k>     how many of those factors were 0, if any can be
   The joins come from the long or the wide shape. Engines limit a SELECT's joins, so there may be several `stages`. #}
{% include "score/rows.sql" %}
{% for addends, later in stages %},
{% set reads = ("sqlnb_rows" if loop.first else "sqlnb_stage" ~ loop.index0) | sql %}
{{ ("sqlnb_scores" if loop.last else "sqlnb_stage" ~ loop.index) | sql }} AS (
    SELECT {{ d.join_hints(addends | map(attribute="alias") | select | list) }}
    {%- for name in carry + later %}r.{{ name }}, {% endfor %}
    {%- for name in model.columns %}{{ between(loop, ",") }}
        {% set certain, others = [], [] %}
        {% for addend in addends if name in addend.adds %}
            {% do (certain if addend.certain else others).append(addend.adds[name]) %}
        {% endfor %}
        {{ d.sum_all(certain) }}{% if others %} + {{ d.sum_present(others, bulk) }}{% endif %} AS {{ name }}
    {%- endfor %}

    {% if addends | selectattr("computed") | list %}
    FROM (
        SELECT r.*
        {%- for a in addends %}{% for name, x in a.computed.items() %}, {{ x }} AS {{ name }}{% endfor %}{% endfor %}

        FROM {{ reads }} AS r{{ barrier }}
    ) AS r
    {% else %}
    FROM {{ reads }} AS r
    {% endif %}
    {{ addends | map(attribute="join") | select | join("\n") }}{{ barrier }}
)
{%- endfor %}
