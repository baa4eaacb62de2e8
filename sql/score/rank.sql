{# Ranks the classes of a row that has a column for each. #}
{% from "common/formulas.sql" import impossible, of_each, tied_with %}

{% macro _first_with(classes, merit, least) -%}
{% if classes | length > 1 -%}
CASE{% for k in classes[:-1] %} WHEN {{ merit | sql }}{{ k }} >= {{ least | sql }} THEN {{ k }}{% endfor %}
 ELSE {{ classes[-1] }} END
{%- else %}0{% endif %}
{%- endmacro %}

{# Returns: more of a WITH clause, which ends in sqlnb_rank<ranks>: the `carry` and evidence of the relation `first`,
   with choice1, choice2 and so on.
   Each choice is the class of most merit that has not been chosen yet. A tie, to within rounding, goes to the first.
   The caller gives a class's merit at a rank. If the first goes `by_score`, it is the first to reach `tied`. #}
{% macro ranked(first, classes, ranks, carry, by_score, select, barrier) %}
{% for rank in range(1, ranks + 1) %}
{% set earlier = range(1, rank) %}
{{ between(loop, ", ") }}sqlnb_rank{{ rank }} AS (
{% if rank == 1 and by_score %}
    {{ select }}r.*, {{ _first_with(classes, "r.evidence", "r.tied") }} AS choice1
    FROM {{ first | sql }} AS r
{% else %}
    {{ select }}
        {% for name in carry %}r.{{ name }}, {% endfor %}

        {% for k in classes %}r.evidence{{ k }}, {% endfor %}

        {% for i in earlier %}r.choice{{ i }}, {% endfor %}
        {{- _first_with(classes, "r.merit", tied_with("r.most")) }} AS choice{{ rank }}
    FROM (
        {{ select }}r.*, {{ of_each(d.greatest, "r.merit", classes) }} AS most
        FROM (
            {{ select }}r.*
            {%- for k in classes %},
                {% if earlier %}
                CASE WHEN {% for i in earlier %}{{ between(loop, " OR ") }}r.choice{{ i }} = {{ k }}{% endfor %}

                    THEN 2 * {{ impossible() }} ELSE {{ caller(k, rank) }} END AS merit{{ k }}
                {%- else %}
                {{ caller(k, rank) }} AS merit{{ k }}
                {%- endif %}
            {%- endfor %}

            FROM {% if earlier %}sqlnb_rank{{ rank - 1 }}{% else %}{{ first | sql }}{% endif %} AS r{{ barrier }}
        ) AS r{{ barrier }}
    ) AS r{{ barrier }}
{% endif %}
)
{% endfor %}
{% endmacro %}

{# Of some `results`, one for each class, that of a rank's choice. #}
{% macro of_choice(rank, results) -%}
CASE r.choice{{ rank }}{% for x in results %} WHEN {{ loop.index0 }} THEN {{ x }}{% endfor %} END
{%- endmacro %}
