{# The log of a smoothed frequency, for categories and tokens. It is a base, and the evidence of one count:

       ln((n + alpha) / (total + size * alpha))  =  ln(alpha / (total + size * alpha))  +  ln(1 + n / alpha)

   At alpha 0, the first part is a factor of 0, which the second takes back. 0/0 is 1/size.
   Each method has these two macros, which values.sql and bases.sql call. #}
{% from "common/formulas.sql" import log_of, smoothed, zeros_of %}

{# Returns: term, value, label, n, weight, evidence, zeros, shared: for each row of `seen`. #}
{% macro of_counts(seen) %}
SELECT
    c.term, c.value, c.label, c.n, c.weight,
{% if zeros %}
    {{ d.ln() }}(CASE WHEN c.alpha > 0 THEN 1 + c.n / c.alpha WHEN c.n > 0 THEN c.n / c.total ELSE 1 END) AS evidence,
    CASE WHEN c.alpha > 0 OR c.n = 0 THEN 0 ELSE -1 END AS zeros, 0 AS shared
FROM (
    SELECT c.*, SUM(c.n) OVER (PARTITION BY c.term, {{ d.text_key("c.label" | sql) }}) AS total FROM {{ seen }} AS c
) AS c
{% else %}
    {{ d.ln() }}(1 + c.n / c.alpha) AS evidence, 0 AS zeros, 0 AS shared
FROM {{ seen }} AS c
{% endif %}
{% endmacro %}

{# The base's numerator, denominator, evidence and zeros, from a row `b` of totals.sql. #}
{% macro of_totals() %}
{% set unseen = smoothed("0", "b.total", "b.size", "b.alpha") %}
    CASE WHEN b.total + b.alpha > 0 THEN b.alpha ELSE 1 END AS numerator,
    CASE WHEN b.total + b.alpha > 0 THEN b.total + b.size * b.alpha ELSE b.size END AS denominator,
    {{ log_of(unseen) }} AS evidence, {{ zeros_of(unseen) }} AS zeros
{% endmacro %}
