{# Returns: one `stage` of a score: the carried columns, and each class's sum so far. #}
    SELECT {{ d.join_hints(stage.aliases) }}{% for name in stage.carry %}r.{{ name }}, {% endfor %}
    {%- for name, certain, addends in stage.sums %}{{ between(loop, ",") }}
        {{ d.sum_all(certain) }}{% if addends %} + {{ d.sum_present(addends, bulk) }}{% endif %} AS {{ name }}
    {%- endfor %}

    FROM {{ stage.reads }} AS r
    {% for join in stage.joins %}
    {{ join }}
    {% endfor %}
    {{ fence }}
