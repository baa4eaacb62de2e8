{# Returns: term, value, then one sum for each of `strengths`: what the values of `terms` tell about the label, in nats.
   Each counted row gains the log of its class's share among the *other* rows with its value, over the class's share
   among all rows. Leaving the row out keeps a column of rare values from seeming to tell everything. The share is
   smoothed by adding `strength` rows.
   A value of a `conditional` term ends in ' | given', and is set against the rows that have `given`.
   `value` is NULL but for the terms in `by_value`. `units` holds what one row adds to a count, if that is not 1. #}
{% set bar = " | " | text %}
{% set keyed %}
SELECT
    c.term, c.label, c.n,
    {{ d.text_key("c.value" | sql) }} AS value_key, {{ d.text_key("c.label" | sql) }} AS label_key,
    {% set given -%}
    CASE WHEN c.term IN ({{ (conditional or [0]) | join }}) THEN SUBSTR(c.value, {{ d.find(bar, "c.value" | sql) }})
        ELSE {{ bar }} END
    {%- endset %}
    {{ d.text_key(given) }} AS given,
    CASE WHEN c.term IN ({{ (by_value or [0]) | join }}) THEN c.value END AS part_of_term,
{% if units %}
    CASE c.term{% for term, unit in units.items() %} WHEN {{ term }} THEN {{ unit | double }}{% endfor %}
        ELSE {{ 1 | double }} END AS unit
{% else %}
    {{ 1 | double }} AS unit
{% endif %}
FROM {{ counts }} AS c
WHERE c.part = 'count' AND c.value IS NOT NULL AND c.n > 0 AND c.term IN ({{ terms | join }})
{% endset %}
{% set own, every_row = d.least(["c.n" | sql, "c.unit" | sql]), target_kind.every_row %}
SELECT c.term, c.part_of_term
{% for strength in strengths | map("double") %}
    , SUM(c.times * c.n * LN(
        (c.n - {{ own }} + {{ strength }} * c.share) / (c.value_n - {{ own }} + {{ strength }}) / c.share))
{% endfor %}
FROM (
{% include target_kind.template("evaluate/outcomes.sql") %}
) AS c
GROUP BY c.term, c.part_of_term
