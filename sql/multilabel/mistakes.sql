{# As evaluate/mistakes.sql. A prediction is wrong unless it has just the row's own labels. #}
{% set scored %}
SELECT r.*
FROM (
{{ d.union(predictions) }}
) AS r
WHERE CASE WHEN r.w > 0 AND r.actual IS NOT NULL THEN r.is_right END = 0
{% endset %}
{% include "evaluate/scored.sql" %}

SELECT
    {% for name in columns %}r.kept{{ loop.index0 }} AS {{ name | name }}, {% endfor %}

    r.prediction AS {{ added[0] | name }}, r.probability AS {{ added[1] | name }}
FROM sqlnb_scored AS r
ORDER BY r.probability DESC
