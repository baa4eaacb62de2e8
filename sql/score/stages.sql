{# More of a WITH clause, from the relation `first` to `last`: the columns in `carry`, and the sum of the addends in
   each of `columns`. Engines limit a SELECT's joins, so there may be several `stages`, of
   sqlnb/method/scoring/statements.py. #}
{% macro in_stages(stages, columns, carry, first, last, select, barrier, bulk=false) %}
{% for addends, later in stages %},
{% set reads = (first if loop.first else last ~ loop.index0) | sql %}
{{ (last if loop.last else last ~ loop.index) | sql }} AS (
    {{ select }}{{ d.join_hints(addends | map(attribute="alias") | select | list) }}
    {%- for name in (carry + later) | unique(case_sensitive=true) %}r.{{ name }}, {% endfor %}
    {%- for name in columns %}{{ between(loop, ",") }}
        {% set certain, others = [], [] %}
        {% for addend in addends if name in addend.adds %}
            {% do (certain if addend.certain else others).append(addend.adds[name]) %}
        {% endfor %}
        {% if others %}{% do certain.append(d.sum_present(others, bulk)) %}{% endif %}
        {{ d.sum_all(certain or [0 | double]) }} AS {{ name }}
    {%- endfor %}

    {% if addends | selectattr("computed") | list %}
    FROM (
        SELECT r.*
        {%- for a in addends %}{% for name, x in a.computed.items() %}, {{ x }} AS {{ name }}{% endfor %}{% endfor %}

        FROM {{ reads }} AS r {{ addends | map(attribute="first_join") | select | unique | join("\n") }}{{ barrier }}
    ) AS r
    {% else %}
    FROM {{ reads }} AS r
    {% endif %}
    {{ addends | map(attribute="join") | select | unique(case_sensitive=true) | join("\n") }}{{ barrier }}
)
{%- endfor %}
{% endmacro %}
