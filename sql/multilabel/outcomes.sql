{# Returns: the rows of evaluate/outcomes.sql, where each label is a choice between itself and its rest.
   The rest has all the rows of a value that the label lacks, and there are too many such values to list for each label.
   So every value is first given to every rest whole, with values of one size taken together. Each count then takes that
   back, and adds its label's true rows and its rest's. #}
{% set shares %}
SELECT
    c.*, MAX(c.n) OVER (PARTITION BY c.term, c.value_key) AS value_n,
    SUM(c.n) OVER (PARTITION BY c.term, c.given, c.label_key) / SUM(CASE WHEN c.is_label = 0 THEN c.n END) OVER (
        PARTITION BY c.term, c.given
    ) AS share
FROM (SELECT c.*, CASE WHEN c.label = {{ every_row | text }} THEN 0 ELSE 1 END AS is_label FROM ({{ keyed }}) AS c) AS c
{% endset %}
{% set is_choice %}c.is_label = 1 AND c.share < {{ (1 - 1e-9) | double }}{% endset %}
{{ d.with_once() }} sqlnb_shares AS {{ d.materialized() }}(
{{ d.once(shares, "sqlnb_shares") }}
)
SELECT
    c.term, c.part_of_term, c.unit, c.value_n, CASE s.side WHEN 0 THEN c.share ELSE 1 - c.share END AS share,
    CASE s.side WHEN 0 THEN c.n WHEN 1 THEN c.value_n - c.n ELSE c.value_n END AS n,
    CASE s.side WHEN 2 THEN -1 ELSE 1 END AS times
FROM sqlnb_shares AS c
CROSS JOIN (SELECT 0 AS side UNION ALL SELECT 1 UNION ALL SELECT 2) AS s
WHERE {{ is_choice }}
UNION ALL
SELECT v.term, v.part_of_term, v.unit, v.n, 1 - k.share, v.n, v.times
FROM (
    SELECT c.term, c.given, c.part_of_term, c.unit, c.n, COUNT(*) AS times FROM sqlnb_shares AS c WHERE c.is_label = 0
    GROUP BY c.term, c.given, c.part_of_term, c.unit, c.n
) AS v
JOIN (
    SELECT c.term, c.given, MAX(c.share) AS share FROM sqlnb_shares AS c WHERE {{ is_choice }}
    GROUP BY c.term, c.given, c.label_key
) AS k ON k.term = v.term AND k.given = v.given
