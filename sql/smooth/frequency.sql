{# Returns: the log of a smoothed frequency, for categories and tokens, in the parts that methods.sql describes:

       ln((n + alpha) / (total + size * alpha))  =  ln(alpha / (total + size * alpha))  +  ln(1 + n / alpha)

   At alpha 0, the first part is a factor of 0, which the second takes back. 0/0 is 1/size. #}
{% from "common/formulas.sql" import known_values, log_of, no_value, smoothed, zeros_of %}
{% set unseen = smoothed("0", "k.total", "k.size", "k.alpha") %}
{% include "smooth/seen.sql" %}

SELECT
    k.term, {{ no_value() }}, k.label,
    CASE WHEN k.total + k.alpha > 0 THEN k.alpha ELSE 1 END AS numerator,
    CASE WHEN k.total + k.alpha > 0 THEN k.total + k.size * k.alpha ELSE k.size END AS denominator,
    {{ log_of(unseen) }} AS evidence, {{ zeros_of(unseen) }} AS zeros
FROM sqlnb_classes AS k
UNION ALL
{{ known_values() }}
UNION ALL
SELECT
    c.term, c.value, c.label, c.n AS numerator, 0 AS denominator,
{% if zeros %}
    LN(CASE WHEN c.alpha > 0 THEN 1 + c.n / c.alpha ELSE c.n / c.total END) AS evidence,
    CASE WHEN c.alpha > 0 THEN 0 ELSE -1 END AS zeros
FROM (
    SELECT c.*, SUM(c.n) OVER (PARTITION BY c.term, {{ d.text_key("c.label" | sql) }}) AS total
    FROM sqlnb_seen AS c
) AS c
{% else %}
    LN(1 + c.n / c.alpha) AS evidence, 0 AS zeros
FROM sqlnb_seen AS c
{% endif %}
WHERE c.label IS NOT NULL
