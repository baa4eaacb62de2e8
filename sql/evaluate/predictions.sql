{# Returns: what measure.sql reads, from one model's `prediction`. A class that the model lacks has probability 0. #}
SELECT
    {{ fold }} AS fold, {{ ("p.block" if blocks else "0") | sql }} AS block, p.actual, p.w,
    {{ d.as_text("p.prediction" | sql) }} AS prediction, p.probability
{% for name in proba %}
    , {% if name is none %}{{ 0 | double }}{% else %}p.{{ name | name }}{% endif %} AS p{{ loop.index0 }}
{% endfor %}
{% for _ in columns %}
    , p.kept{{ loop.index0 }}
{% endfor %}
FROM (
{{ prediction }}
) AS p
