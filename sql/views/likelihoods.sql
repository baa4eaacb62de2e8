{# <model>_likelihoods: every value with every label. #}
{% from "common/formulas.sql" import shown_log %}
SELECT t.feature, r.value, {{ label }} AS label, r.probability, {{ shown_log("r.probability") }} AS log_probability
FROM {{ weights }} AS r
JOIN {{ state }} AS t ON t.part = 'term' AND t.term = r.term
WHERE r.value IS NOT NULL
