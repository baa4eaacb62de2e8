{# Returns: more of a WITH clause, which ends in sqlnb_reasons<n>: the `results` of predict.sql as result<i>, the
   strength of each of the candidates as candidate<j>, and the greatest of those as most1, most2 and so on.
   decide.sql says which class they are for, and sqlnb/method/scoring/reasons.py has the parts. #}
{% from "score/stages.sql" import in_stages %}
{% set returned = [] %}
{% for _ in results %}{% do returned.append(("result" ~ loop.index0) | sql) %}{% endfor %}
{% set passed = returned + own_carry + reasons.shown | list %}
{% set sides = [] %}{% for k in classes %}{% do sides.append(("side" ~ k) | sql) %}{% endfor %}
{% if rivals() %}
sqlnb_rivals AS (
{{ rivals() }}
),
{% endif %}
sqlnb_sides AS (
    {{ select }}{% for name in carry %}r.{{ name }}, {% endfor %}

    {% for x in results.values() %}
        {{ x }} AS result{{ loop.index0 }},
    {% endfor %}
    {% for k in classes %}
        {{ between(loop, ", ") }}{{ d.as_double(side(k)) }} AS side{{ k }}
    {% endfor %}
    FROM {% if rivals() %}sqlnb_rivals{% else %}sqlnb_rank{{ ranks }}{% endif %} AS r{{ barrier }}
)
{{- in_stages(reason_stages, reasons.summed, passed + sides + reasons.documents | list,
    "sqlnb_sides", "sqlnb_summed", select, barrier) }},
{% set summed = ("sqlnb_summed" if reason_stages else "sqlnb_sides") | sql %}
{% if reasons.text_joins %}
sqlnb_strengths AS {{ d.materialized() }}({{ d.once(("SELECT * FROM " ~ summed) | sql, "sqlnb_strengths") }}),
{% endif %}
{# Each is made a little less than the one before, so that a tie goes to the first, and no two are equal. #}
sqlnb_reasons0 AS (
    {{ select }}r.{{ passed | join(", r.") }}
    {%- for name, x in reasons.words.items() %},
        {{ x }} AS {{ name }}
    {%- endfor %}
    {%- for candidate in reasons.candidates %},
        COALESCE({{ candidate.strength }}, 0) * {{ (1 - 1e-11 * loop.index0) | double }} AS candidate{{ loop.index0 }}
    {%- endfor %}

    FROM {% if reasons.text_joins %}sqlnb_strengths{% else %}{{ summed }}{% endif %} AS r
    {{ reasons.text_joins | join("\n") }}{{ barrier }}
)
{%- for i in range(1, places + 1) %},
{% set left = [] %}
{% for j in range(reasons.candidates | length) %}
    {% set weaker %}CASE WHEN r.candidate{{ j }} < r.most{{ i - 1 }} THEN r.candidate{{ j }} ELSE 0 END{% endset %}
    {% do left.append(weaker if i > 1 else ("r.candidate" ~ j) | sql) %}
{% endfor %}
sqlnb_reasons{{ i }} AS (
    {{ select }}r.*, {{ d.greatest(left) }} AS most{{ i }}
    FROM sqlnb_reasons{{ i - 1 }} AS r{{ barrier }}
)
{%- endfor %}
