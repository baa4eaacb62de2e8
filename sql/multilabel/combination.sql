{# The evidence of combinations of columns, in log odds. With `rest` for the combination's rows that lack the label,
       ln(1 + n / (alpha * expected)) - ln(1 + rest / (alpha * (1 - expected)))
   `expected` is as in smooth/combination.sql. A label that was never seen with the combination is taken to be so rare
   that 1 - expected is 1. So all such labels share -ln(1 + overall / alpha), and an unseen combination says nothing. #}
{% from "multilabel/rest.sql" import rest %}

{% macro of_counts(seen) %}
{% set bar = " | " | text %}
{% set given %}c.term, {{ d.text_key("c.given" | sql) }}{% endset %}
{% set largest = 0.9999 | double %}
SELECT
    c.term, c.value, c.label, c.n, c.weight,
    CASE WHEN c.k < 0 THEN 0 ELSE
        {{ d.ln() }}(1 + c.n / c.scale / (c.given_n + c.alpha * c.share))
        - {{ d.ln() }}(1 + {{ rest("c.overall", "c.n") }} / c.scale
            / ({{ rest("c.given_overall", "c.given_n") }} + c.alpha * (1 - c.share)))
        + {{ d.ln() }}(1 + c.overall / c.alpha)
    END AS evidence,
    0 AS zeros, -{{ d.ln() }}(1 + c.overall / c.alpha) AS shared
FROM (
    SELECT c.*, c.alpha / (c.given_overall + c.alpha) AS scale
    FROM (
        SELECT
            c.*, k.k AS k, CASE WHEN k.share < {{ largest }} THEN k.share ELSE {{ largest }} END AS share,
            MAX(c.n) OVER (PARTITION BY c.term, {{ d.text_key("c.value" | sql) }}) AS overall,
            SUM(CASE WHEN c.given <> '' THEN c.n ELSE 0 END) OVER (PARTITION BY {{ given }}, k.k) AS given_n,
            SUM(CASE WHEN c.given <> '' AND k.k < 0 THEN c.n ELSE 0 END) OVER (PARTITION BY {{ given }})
                AS given_overall
        FROM (
            SELECT c.*, SUBSTR(c.value, {{ d.find(bar, d.concat(["c.value" | sql, bar])) }}) AS given
            FROM {{ seen }} AS c
        ) AS c
        JOIN (
            SELECT k.label, k.k, k.n / MAX(k.n) OVER () AS share FROM sqlnb_state AS k WHERE k.part IN ('class', 'all')
        ) AS k ON k.label = c.label
    ) AS c
) AS c
{% endmacro %}

{% macro of_totals() %}
    b.alpha * b.share AS numerator, b.n + b.size * b.alpha * b.share AS denominator, 0 AS evidence, 0 AS zeros
{% endmacro %}
