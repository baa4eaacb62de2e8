{# Returns: -ln P(token | any other label), smoothed, in the parts that methods.sql describes:

       -ln((token's total - n + alpha) / others)
           =  ln(others)  -  ln(token's total + alpha)  +  ln(1 + n / (token's total - n + alpha)) #}
{% from "common/formulas.sql" import no_label, no_value %}
{% include "smooth/seen.sql" %}

SELECT k.term, {{ no_value() }}, k.label, k.alpha AS numerator, k.others AS denominator, LN(k.others) AS evidence,
    0 AS zeros
FROM (
    SELECT k.*, SUM(k.total) OVER (PARTITION BY k.term) - k.total + k.size * k.alpha AS others
    FROM sqlnb_classes AS k
) AS k
UNION ALL
SELECT v.term, v.value, {{ no_label() }}, v.total AS numerator, 0 AS denominator, -LN(v.total + v.alpha) AS evidence,
    0 AS zeros
FROM sqlnb_vocabulary AS v
UNION ALL
SELECT
    c.term, c.value, c.label, -c.n AS numerator, 0 AS denominator,
    LN(1 + c.n / (c.total - c.n + c.alpha)) AS evidence, 0 AS zeros
FROM (
    SELECT c.*, SUM(c.n) OVER (PARTITION BY c.term, {{ d.text_key("c.value" | sql) }}) AS total
    FROM sqlnb_seen AS c
    WHERE c.label IS NOT NULL
) AS c
WHERE c.label IS NOT NULL
