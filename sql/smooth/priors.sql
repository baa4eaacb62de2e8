{# Returns: one row a class: label, any k, the rule's `kind`, its probability, and that as evidence and zeros.
   Reads:   state. #}
{% from "common/formulas.sql" import log_of, smoothed, zeros_of %}
{% from "smooth/by_class.sql" import by_class %}
SELECT
    k.label, {% if numbered is defined %}k.k, {% endif %}k.kind, k.probability,
    {{ log_of("k.probability") }} + k.learned AS evidence, {{ zeros_of("k.probability") }} AS zeros
FROM (
    SELECT
        k.*, p.kind,
        CASE p.kind
            WHEN 'smoothed' THEN {{ smoothed("k.n", "SUM(k.n) OVER ()", "COUNT(*) OVER ()", "p.alpha") }}
            WHEN 'empirical' THEN k.n / SUM(k.n) OVER ()
            WHEN 'uniform' THEN {{ 1 | double }} / COUNT(*) OVER ()
            ELSE COALESCE(k.given / NULLIF(SUM(k.given) OVER (), 0), 0)
        END AS probability
    FROM {{ by_class(state, numbered is defined) }} AS k
    JOIN {{ state }} AS p ON p.part = 'priors'
) AS k
