{# Returns: one row for each input row: the `kept` columns, then what `output` names.
   Reads:   `scores`, from score.sql.
   Only the classes with the fewest factors of 0 compete. Probabilities are the softmax of their scores.
   Classes are ranked by merit: the score, or with `costs` minus the expected cost. A tie, to within
   rounding, goes to the first class. #}
{% from "formulas.sql" import impossible %}
{% set classes = range(labels | length) %}
{% macro each(prefix, separator=", ") %}{% for k in classes %}{{ between(loop, separator) }}r.{{ prefix | sql }}{{ k }}{% endfor %}{% endmacro %}
{% macro extreme(spelling, prefix) %}
{%- set xs = [] %}{% for k in classes %}{% set x %}r.{{ prefix | sql }}{{ k }}{% endset %}{% do xs.append(x) %}{% endfor %}{{ spelling(xs) }}
{%- endmacro %}
{% macro carried(names) %}{% for name in names %}r.{{ name | sql }}, {% endfor %}{% endmacro %}
{# Not a column for each class, which would halve the classes that an engine's limit on columns allows. #}
{% macro odds(k) %}{% set gap %}r.weight{{ k }} - r.best{% endset %}{{ d.exp(gap) }}{% endmacro %}
{% macro chosen(rank) %}CASE r.choice{{ rank }}{% for k in classes %} WHEN {{ k }} THEN {{ caller(k) }}{% endfor %} END{% endmacro %}
{% macro first_with(prefix, best) -%}
CASE{% for k in classes %}{% if loop.last %} ELSE {{ k }}{% else %} WHEN r.{{ prefix | sql }}{{ k }} >= {{ best }} THEN {{ k }}{% endif %}{% endfor %} END
{%- endmacro %}
{% macro less_rounding(x) %}{{ x | sql }} - {{ 1e-14 | double }} * ABS({{ x | sql }}) - {{ 1e-12 | double }}{% endmacro %}
{{ scores }},
{% if zeros %}
sqlnb_possible AS (
    SELECT {{ carried(carry) }}
    {%- for k in classes %}{{ between(loop, ",") }}
        CASE WHEN r.zeros{{ k }} <= r.fewest THEN r.weight{{ k }} ELSE {{ impossible() }} END AS weight{{ k }},
        CASE WHEN r.zeros{{ k }} > 0 THEN {{ impossible() }} ELSE r.weight{{ k }} END AS score{{ k }}
    {%- endfor %}

    FROM (SELECT r.*, {{ extreme(d.least, "zeros") }} AS fewest FROM sqlnb_scores AS r{{ fence }}) AS r{{ fence }}
),
{% endif %}
sqlnb_best AS (
    SELECT r.*, {{ extreme(d.greatest, "weight") }} AS best FROM {{ ("sqlnb_possible" if zeros else "sqlnb_scores") | sql }} AS r{{ fence }}
),
sqlnb_rank0 AS (
    SELECT r.*, {% for some in classes | batch(50) %}{{ between(loop, " + ") }}({% for k in some %}{{ between(loop, " + ") }}{{ odds(k) }}{% endfor %}){% endfor %} AS total
    {%- if not costs %}, {{ first_with("weight", less_rounding("r.best")) }} AS choice1{% endif %}

    FROM sqlnb_best AS r{{ fence }}
)
{% set ranks = range(1 if costs else 2, top + 1) %}
{% for rank in ranks %},
{# Each further rank is the best of the classes not chosen yet. #}
{% set merits %}
    SELECT r.*
    {%- for k in classes %},
        {% if rank > 1 %}CASE WHEN {{ k }} IN ({% for earlier in range(1, rank) %}{{ between(loop, ", ") }}r.choice{{ earlier }}{% endfor %}) THEN 2 * {{ impossible() }} ELSE {% endif %}
        {%- if costs %}({{ odds(k) }}{% for actual, extra in costs[k].items() %} - {{ extra | double }} * {{ odds(actual) }}{% endfor %}) / r.total{% else %}r.weight{{ k }}{% endif %}
        {%- if rank > 1 %} END{% endif %} AS merit{{ k }}
    {%- endfor %}

    FROM sqlnb_rank{{ loop.index0 }} AS r{{ fence }}
{% endset %}
sqlnb_rank{{ loop.index }} AS (
    SELECT {{ carried(carry) }}{{ each("weight") }}, r.best, {% if zeros %}{{ each("score") }}, {% endif %}r.total,
        {% for earlier in range(1, rank) %}r.choice{{ earlier }}, {% endfor %}{{ first_with("merit", less_rounding("r.most")) }} AS choice{{ rank }}
    FROM (SELECT r.*, {{ extreme(d.greatest, "merit") }} AS most FROM ({{ merits }}) AS r{{ fence }}) AS r{{ fence }}
)
{%- endfor %}

SELECT
{% for x, name in kept %}
    {{ x }}{% if name %} AS {{ name }}{% endif %},
{% endfor %}
{% for rank in range(1, top + 1) %}
    {% set probability %}{% if rank == 1 and not costs %}1{% else %}{% call(k) chosen(rank) %}{{ odds(k) }}{% endcall %}{% endif %} / r.total{% endset %}
    {% set label %}{% call(k) chosen(rank) %}{{ labels[k] }}{% endcall %}{% endset %}
    {{ between(loop, ", ") }}{% if min_probability %}CASE WHEN {{ probability }} >= {{ min_probability | double }} THEN {{ label }} END{% else %}{{ label }}{% endif %} AS {{ output.predictions[rank - 1] | name }},
    {{ probability }} AS {{ output.probabilities[rank - 1] | name }}
{% endfor %}
{% for name in output.proba %}
    , {{ odds(loop.index0) }} / r.total AS {{ name | name }}
{% endfor %}
{% for name in output.scores %}
    , r.{{ ("score" if zeros else "weight") | sql }}{{ loop.index0 }} AS {{ name | name }}
{% endfor %}
FROM sqlnb_rank{{ ranks | length }} AS r
{% if ordered %}
ORDER BY r.place ASC
{% endif %}
