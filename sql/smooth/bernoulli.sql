{# Returns: the weights of the Bernoulli model, kept sparse. Under a NULL value is the score of a document with
   every token absent. A token's weight is what changes when it is present: ln p - ln(1 - p). #}
{% from "formulas.sql" import log_of, no_density, smoothed, zeros_of %}
{% set presence %}
    SELECT
        g.term, g.value, g.label,
        {{ smoothed("g.n", "COALESCE(k.n, 0)", "2", "g.alpha") }} AS present,
        {{ smoothed("(COALESCE(k.n, 0) - g.n)", "COALESCE(k.n, 0)", "2", "g.alpha") }} AS missing
    FROM ({% include "grid.sql" %}) AS g
    LEFT JOIN (SELECT k.term, k.label, k.n FROM {{ state }} AS k WHERE k.part = 'count' AND k.value IS NULL) AS k
        ON k.term = g.term AND k.label = g.label
{% endset %}
SELECT
    p.term, p.value, p.label, p.present AS probability,
    {{ log_of("p.present") }} - {{ log_of("p.missing") }} AS weight,
    {{ zeros_of("p.present") }} - {{ zeros_of("p.missing") }} AS zeros,
    {{ no_density() }}
FROM ({{ presence }}) AS p
UNION ALL
SELECT p.term, {{ d.null(Family.TEXT) }}, p.label, {{ d.null(Family.FLOAT) }}, SUM({{ log_of("p.missing") }}), SUM({{ zeros_of("p.missing") }}), {{ no_density() }}
FROM ({{ presence }}) AS p
GROUP BY p.term, p.label
