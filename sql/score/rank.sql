{# Returns: more of a WITH clause, which ends in sqlnb_rank<ranks>: sqlnb_softmax, with choice1, choice2 and so on.
   Each choice is the class of most merit that has not been chosen yet. A tie, to within rounding, goes to the first.
   Merit is the score or, with `costs`, minus the expected cost. With a `threshold`, the `positive` class is the first
   choice from that probability up, and never below it. #}
{% from "common/formulas.sql" import impossible, of_each, reaches, tied_with, unnormalised %}
{% macro first_with(merit, least) -%}
CASE{% for k in classes[:-1] %} WHEN {{ merit | sql }}{{ k }} >= {{ least | sql }} THEN {{ k }}{% endfor %}
 ELSE {{ classes[-1] }} END
{%- endmacro %}
{% macro merit(k, rank) -%}
{% if costs -%}
({{ unnormalised(k) }}
{%- for actual, extra in costs.get(model.labels[k], {}).items() %}
 - {{ extra | double }} * {{ unnormalised(model.labels.index(actual)) }}
{%- endfor %})
    / r.total
{%- elif k == positive and rank == 1 and not by_score -%}
CASE WHEN {{ reaches(unnormalised(k) ~ " / r.total" | sql, decision.threshold) }}
THEN -2 ELSE 2 END * {{ impossible() }}
{%- else -%}
r.evidence{{ k }}
{%- endif %}
{%- endmacro %}
{% for rank in range(1, ranks + 1) %}
{% set earlier = range(1, rank) %}
{{ between(loop, ", ") }}sqlnb_rank{{ rank }} AS (
{% if rank == 1 and by_score %}
    {{ select }}r.*, {{ first_with("r.evidence", "r.tied") }} AS choice1
    FROM sqlnb_softmax AS r
{% else %}
    {{ select }}
        {% for name in carry %}r.{{ name }}, {% endfor %}r.best, r.total,
        {% for k in classes %}r.evidence{{ k }}, {% if zeros %}r.score{{ k }}, {% endif %}{% endfor %}

        {% for i in earlier %}r.choice{{ i }}, {% endfor %}
        {{- first_with("r.merit", tied_with("r.most")) }} AS choice{{ rank }}
    FROM (
        {{ select }}r.*, {{ of_each(d.greatest, "r.merit", classes) }} AS most
        FROM (
            {{ select }}r.*
            {%- for k in classes %},
                {% if earlier %}
                CASE WHEN {{ k }} IN (r.choice{{ earlier | join(", r.choice") }}) THEN 2 * {{ impossible() }}
                    ELSE {{ merit(k, rank) }} END AS merit{{ k }}
                {%- else %}
                {{ merit(k, rank) }} AS merit{{ k }}
                {%- endif %}
            {%- endfor %}

            FROM {% if earlier %}sqlnb_rank{{ rank - 1 }}{% else %}sqlnb_softmax{% endif %} AS r{{ barrier }}
        ) AS r{{ barrier }}
    ) AS r{{ barrier }}
{% endif %}
)
{% endfor %}
