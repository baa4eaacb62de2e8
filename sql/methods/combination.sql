{# Returns: the weights of combinations of columns: ln(n / expected + alpha), centred over the labels.
   `expected` is the label's share of the rows, so a rare combination says little and an unseen one nothing.
   Where a value ends in ' | given', it is the label's smoothed share of the rows that have `given`, so the
   term adds only what those columns do not tell. `probability` is P(value | given, label). #}
{% from "formulas.sql" import no_density %}
{% set bar = " | " | text %}
{% set given = "g.given" | sql %}
SELECT
    e.term, e.value, e.label, e.probability,
    e.evidence - AVG(e.evidence) OVER (PARTITION BY e.term, {{ d.text_key("e.value" | sql) }}) AS weight, 0 AS zeros, {{ no_density() }}
FROM (
    SELECT
        g.term, g.value, g.label, LN(g.n / g.expected + g.alpha) AS evidence,
        (g.n + g.alpha * g.expected) / (g.given_n + g.siblings * g.alpha * g.expected) AS probability
    FROM (
        SELECT g.*, (g.given_n + g.alpha * g.class_total / g.total) / (g.given_total + g.alpha) AS expected
        FROM (
            SELECT
                g.*, SUM(g.n) OVER siblings AS given_n, SUM(g.value_total) OVER siblings AS given_total,
                COUNT(*) OVER siblings AS siblings
            FROM (
                SELECT g.*, SUBSTR(g.value, INSTR({{ d.concat(["g.value" | sql, bar]) }}, {{ bar }})) AS given
                FROM ({% include "grid.sql" %}) AS g
            ) AS g
            WINDOW siblings AS (PARTITION BY g.term, {{ d.text_key("g.label" | sql) }}, {{ d.text_key(given) }})
        ) AS g
    ) AS g
) AS e
