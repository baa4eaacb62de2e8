{# Returns: the labelled rows whose prediction is wrong, the surest first: the input's `columns`, then the prediction
   and its probability under the `added` names. Many probabilities round to 1, so the label's own breaks a tie.
   Reads:   `predictions`, SELECTs of predictions.sql that have each of the columns as kept<i>. #}
{% set scored %}
SELECT r.*
FROM (
{{ d.union(predictions) }}
) AS r
{# As two conditions, one would be pushed into sqlnb_dealt, which Spark fails to plan. #}
WHERE COALESCE(CASE WHEN r.w > 0 THEN {{ d.as_text("r.actual" | sql) }} END, r.prediction) <> r.prediction
{% endset %}
{% include "evaluate/scored.sql" %}

SELECT
    {% for name in columns %}r.kept{{ loop.index0 }} AS {{ name | name }}, {% endfor %}

    {{ d.label_as(d.default_collation("r.prediction" | sql), label_type) }} AS {{ added[0] | name }},
    r.probability AS {{ added[1] | name }}
FROM sqlnb_scored AS r
ORDER BY r.probability DESC,
    CASE r.actual{% for label in labels %} WHEN {{ label | text }} THEN r.p{{ loop.index0 }}{% endfor %} ELSE 0 END ASC
