{# -ln P(token | any other label), smoothed. It is a base, what all classes share, and the evidence of one count:

       -ln((token's total - n + alpha) / others)
           =  ln(others)  -  ln(token's total + alpha)  +  ln(1 + n / (token's total - n + alpha)) #}

{% macro of_counts(seen) %}
SELECT
    c.term, c.value, c.label, c.n, c.weight,
    {{ d.ln() }}(1 + c.n / (c.total - c.n + c.alpha)) AS evidence, 0 AS zeros,
    -{{ d.ln() }}(c.total + c.alpha) AS shared
FROM (
    SELECT c.*, SUM(c.n) OVER (PARTITION BY c.term, {{ d.text_key("c.value" | sql) }}) AS total FROM {{ seen }} AS c
) AS c
{% endmacro %}

{% macro of_totals() %}
{% set others %}b.overall - b.total + b.size * b.alpha{% endset %}
    b.alpha AS numerator, {{ others }} AS denominator, {{ d.ln() }}({{ others }}) AS evidence, 0 AS zeros
{% endmacro %}
