{# Returns: one row a class: the columns of by_class.sql, and its probability.
   Reads:   state. #}
{% from "common/formulas.sql" import smoothed %}
{% from "smooth/by_class.sql" import by_class %}
SELECT
    k.*,
    CASE k.kind
        WHEN 'smoothed' THEN {{ smoothed("k.n", "k.total", "k.size", "k.alpha") }}
        WHEN 'empirical' THEN k.n / k.total
        WHEN 'uniform' THEN {{ 1 | double }} / k.size
        ELSE COALESCE(k.given / NULLIF(k.all_given, 0), 0)
    END AS probability
FROM (
    SELECT k.*, p.kind, p.alpha, SUM(k.n) OVER () AS total, COUNT(*) OVER () AS size, SUM(k.given) OVER () AS all_given
    FROM {{ by_class(state, numbered is defined) }} AS k
    JOIN {{ state }} AS p ON p.part = 'priors'
) AS k
