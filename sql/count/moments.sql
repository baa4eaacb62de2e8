{# Returns: for some numeric columns and each label, the count, the mean, and m2, the sum of squared deviations.
   Values are taken less a typical one, `centres`, so that a large offset costs no precision.
   VAR_POP takes no weights and not every engine has it; then the deviations are summed in a second pass. #}
{% set shifted %}
(SELECT r.label, r.w
    {%- for term, centre in centres.items() %}, r.x{{ term }} - {{ centre }} AS x{{ term }}{% endfor %}
 FROM ({{ rows }}) AS r{% if two_passes %}{{ d.barrier() }}{% endif %})
{%- endset %}
{% set moments %}
(
{% if two_passes %}
    SELECT r.label
    {%- for t in centres %},
        SUM(CASE WHEN r.x{{ t }} IS NOT NULL THEN r.w END) AS n{{ t }}, MAX(m.x{{ t }}) AS mean{{ t }},
        SUM(r.w * (r.x{{ t }} - m.x{{ t }}) * (r.x{{ t }} - m.x{{ t }})) AS m2{{ t }}
    {%- endfor %}

    FROM {{ shifted }} AS r
    JOIN (
        SELECT r.label
            {%- for t in centres %},
            SUM(r.w * r.x{{ t }}) / SUM(CASE WHEN r.x{{ t }} IS NOT NULL THEN r.w END) AS x{{ t }}
            {%- endfor %}

        FROM {{ shifted }} AS r
        GROUP BY r.label
    ) AS m ON m.label = r.label
{% else %}
    SELECT r.label
    {%- for t in centres %},
        COUNT(r.x{{ t }}) AS n{{ t }}, AVG(r.x{{ t }}) AS mean{{ t }},
        {{ d.variance(("r.x" ~ t) | sql) }} * COUNT(r.x{{ t }}) AS m2{{ t }}
    {%- endfor %}

    FROM {{ shifted }} AS r
{% endif %}
    GROUP BY r.label
)
{%- endset %}
{% set columns = {"n": [], "mean": [], "m2": []} %}
{% for t, centre in centres.items() %}
    {% set n %}r.n{{ t }}{% endset %}
    {% set mean %}r.mean{{ t }} + {{ centre }}{% endset %}
    {% set m2 %}r.m2{{ t }}{% endset %}
    {% do columns.n.append(d.as_double(n)), columns.mean.append(mean), columns.m2.append(m2) %}
{% endfor %}
SELECT c.term, {{ d.null(Family.TEXT) }} AS value, c.label, c.n, c.mean, c.m2
FROM ({{ d.unpivot(moments, ["r.label" | sql], centres | list, columns) }}) AS c
