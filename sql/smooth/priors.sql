{# Returns: one row a class: label, any k, the rule's `kind`, its probability, and that as evidence and zeros.
   Reads:   state. #}
{% from "common/formulas.sql" import log_of, smoothed, zeros_of %}
{% from "smooth/by_class.sql" import by_class %}
SELECT
    c.label, {% if numbered is defined %}c.k, {% endif %}c.kind, c.probability,
    {{ log_of("c.probability") }} + c.learned AS evidence, {{ zeros_of("c.probability") }} AS zeros
FROM (
    SELECT
        c.*, p.kind AS kind,
        CASE p.kind
            WHEN 'smoothed' THEN {{ smoothed("c.n", "SUM(c.n) OVER ()", "COUNT(*) OVER ()", "p.alpha") }}
            WHEN 'empirical' THEN c.n / SUM(c.n) OVER ()
            WHEN 'uniform' THEN {{ 1 | double }} / COUNT(*) OVER ()
            ELSE COALESCE(c.given / NULLIF(SUM(c.given) OVER (), 0), 0)
        END AS probability
    FROM {{ by_class(state, numbered is defined) }} AS c
    JOIN {{ state }} AS p ON p.part = 'priors'
) AS c
