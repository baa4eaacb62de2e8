{# Returns: one row for each input row: the `kept` columns, then what `output` names.
   The steps are sum.sql, decide.sql and, if there are any `reasons`, reasons.sql. #}
{% set classes = range(labels | length) %}
{% set select %}SELECT {% if reasons and model.in_view %}{{ d.view_select() }}{% endif %}{% endset %}
{% from model.spec.target_kind.template("score/decide.sql") import ranks, results, rivals, side, steps with context %}
{% include "score/sum.sql" %},
{{ steps() }}
{% if reasons %}
{% from "score/strengths.sql" import weakest %}
{% set places = [reasons.count, reasons.candidates | length] | min %}
, {% include "score/reasons.sql" %}
{% endif %}

SELECT {% for x in kept %}{{ x }}, {% endfor %}

{% for name, x in results.items() %}
    {{ between(loop, ", ") }}{% if reasons %}r.result{{ loop.index0 }}{% else %}{{ x }}{% endif %} AS {{ name | name }}
{% endfor %}
{% for name in output.reasons %}
    {% set most = ("r.most" ~ loop.index) | sql %}
    {% set reason -%}
    CASE WHEN {{ most }} > {{ weakest() }}
        {%- if decision.min_probability and not decision.for_positive %} AND r.result0 IS NOT NULL{% endif %}

    THEN CASE {{ most }}
        {% for candidate in reasons.candidates %}
        WHEN r.candidate{{ loop.index0 }} THEN {{ candidate.text }}
        {% endfor %}
    END END
    {%- endset %}
    , {{ d.default_collation(d.as_text(reason if loop.index <= places else d.null(Family.TEXT))) }} AS {{ name | name }}
{% endfor %}
FROM {% if reasons %}sqlnb_reasons{{ places }}{% else %}sqlnb_rank{{ ranks }}{% endif %} AS r
{% if model.guard %}
WHERE {{ model.guard }}
{% endif %}
{% if rows.order %}
ORDER BY r.ordinal ASC
{% endif %}
