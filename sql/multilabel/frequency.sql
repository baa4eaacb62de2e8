{# The log of a smoothed frequency with the label, less that in the rest. With N for the value's count in all rows,
       ln((n + alpha) / (total + size * alpha))  -  ln((N - n + alpha) / (rest's total + size * alpha))
   is a base, what all labels share, and the evidence of one count:
       ln(alpha * (rest's total + size * alpha) / (total + size * alpha))  -  ln(N + alpha)
           +  ln(1 + n / alpha) + ln(1 + n / (N - n + alpha))
   Factors of 0 do not part so. A model that can have any keeps the whole difference for every value and label. #}
{% from "common/formulas.sql" import log_of, smoothed, zeros_of %}
{% from "multilabel/rest.sql" import rest, with_every_label, with_overall %}
{% set every_row = target_kind.every_row %}

{% macro of_counts(seen) %}
{% if zeros %}
{% set own = smoothed("c.n", "c.total", "c.size", "c.alpha") %}
{% set others = smoothed("c.rest", "c.rest_total", "c.size", "c.alpha") %}
SELECT
    c.term, c.value, c.label, c.n, c.weight,
    c.is_label * ({{ log_of(own) }} - {{ log_of(others) }}) AS evidence,
    c.is_label * ({{ zeros_of(own) }} - {{ zeros_of(others) }}) AS zeros, 0 AS shared
FROM (
    SELECT
        c.*, CASE WHEN c.label = {{ every_row | text }} THEN 0 ELSE 1 END AS is_label,
        {{ rest("c.overall", "c.n") }} AS rest,
        {{ rest("SUM(c.overall) OVER alike", "SUM(c.n) OVER alike") }} AS rest_total,
        SUM(c.n) OVER alike AS total, COUNT(*) OVER alike + COALESCE(u.n, 0) AS size
    FROM {{ with_every_label(seen, every_row) }} AS c
    LEFT JOIN sqlnb_state AS u ON u.part = 'unlisted' AND u.term = c.term
    WINDOW alike AS (PARTITION BY c.term, {{ d.text_key("c.label" | sql) }})
) AS c
{% else %}
SELECT
    c.term, c.value, c.label, c.n, c.weight,
    CASE WHEN c.label <> {{ every_row | text }}
        THEN {{ d.ln() }}(1 + c.n / c.alpha)
            + {{ d.ln() }}(1 + c.n / ({{ rest("c.overall", "c.n") }} + c.alpha)) ELSE 0 END AS evidence,
    0 AS zeros, -{{ d.ln() }}(c.overall + c.alpha) AS shared
FROM {{ with_overall(seen) }} AS c
{% endif %}
{% endmacro %}

{% macro base() -%}
{% if zeros %}0
{%- else %}{{ d.ln() }}(b.alpha) + {{ d.ln() }}({{ rest("b.overall", "b.total") }} + b.size * b.alpha)
    - {{ d.ln() }}(b.total + b.size * b.alpha)
{%- endif %}
{%- endmacro %}

{% macro of_totals() %}
    CASE WHEN b.total + b.alpha > 0 THEN b.alpha ELSE 1 END AS numerator,
    CASE WHEN b.total + b.alpha > 0 THEN b.total + b.size * b.alpha ELSE b.size END AS denominator,
    {{ base() }} AS evidence, 0 AS zeros
{% endmacro %}
