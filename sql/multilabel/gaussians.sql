{# Returns: the rows of smooth/gaussians.sql for each label, with the `rest_mean` and `rest_variance` of the other rows.
   Their moments are what is left of those of all rows by the parallel-axis rule.
   Reads:   state. #}
{% from "common/formulas.sql" import variance %}
{% from "multilabel/rest.sql" import rest %}
{% from "smooth/by_class.sql" import by_class %}
{% set no_number = d.null(Family.FLOAT) %}
{% macro of_all(x) -%}
MAX(CASE WHEN c.label = {{ target_kind.every_row | text }} THEN MAX({{ x | sql }}) END) OVER (PARTITION BY c.term)
{%- endmacro %}
{% set gap = "(c.mean - c.centre)" | sql %}
{% set rest_m2 %}c.all_m2 - c.m2 - {{ gap }} * {{ gap }} * c.n * c.total / c.rest{% endset %}
SELECT
    c.term, c.label, c.k, c.weight, c.n, c.mean, {{ variance("c.n", "c.m2", "c.made_up") }} AS variance,
    c.rest_mean, {{ variance("c.rest", "c.rest_m2", "c.rest_made_up") }} AS rest_variance,
    c.overall, ABS(c.centre) AS magnitude
FROM (
    SELECT
        c.*, c.all_m2 / c.total AS overall,
        CASE WHEN c.rest > 0 THEN c.centre - {{ gap }} * c.n / c.rest ELSE c.centre END AS rest_mean,
        CASE WHEN c.rest = 0 THEN 0 WHEN {{ rest_m2 }} > {{ 1e-14 | double }} * c.all_m2 THEN {{ rest_m2 }} ELSE 0 END
            AS rest_m2,
        c.smoothed * (1 + c.shortfall / c.class_n) AS made_up,
        c.smoothed * (1 + (c.all_shortfall - c.shortfall) / NULLIF(c.all_n - c.class_n, 0)) AS rest_made_up
    FROM (
        SELECT
            c.term, c.label, MAX(c.k) AS k, MAX(c.weight) AS weight, MAX(c.smoothed) AS smoothed,
            MAX(c.class_n) AS class_n, {{ of_all("c.class_n") }} AS all_n,
            MAX(c.shortfall) AS shortfall, {{ of_all("c.shortfall") }} AS all_shortfall,
            COALESCE(MAX(c.n), 0) AS n, {{ of_all("c.n") }} AS total,
            {{ rest(of_all("c.n"), "COALESCE(MAX(c.n), 0)") }} AS rest,
            COALESCE(MAX(c.mean), {{ of_all("c.mean") }}) AS mean, {{ of_all("c.mean") }} AS centre,
            COALESCE(MAX(c.m2), 0) AS m2, {{ of_all("c.m2") }} AS all_m2
        FROM (
            SELECT
                c.term, c.label, c.n, c.mean, c.m2, -1 AS k, {{ no_number }} AS weight, 0 AS smoothed,
                {{ no_number }} AS class_n, {{ no_number }} AS shortfall
            FROM {{ state }} AS c
            WHERE c.part = 'count' AND c.mean IS NOT NULL
            UNION ALL
            SELECT
                t.term, k.label, NULL, NULL, NULL, {{ "k.k" | sql if numbered is defined else -1 }}, t.weight,
                CASE WHEN t.n > 0 AND t.alpha > 0 THEN 1 ELSE 0 END, k.n, k.shortfall
            FROM {{ by_class(state, numbered is defined) }} AS k
            JOIN {{ state }} AS t ON t.part = 'term' AND t.kind = 'gaussian'
        ) AS c
        GROUP BY c.term, c.label
    ) AS c
    WHERE c.total > 0 AND c.label <> {{ target_kind.every_row | text }}
) AS c
