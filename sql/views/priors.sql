{# <model>_priors #}
{% from "common/formulas.sql" import shown_log %}
SELECT {{ label }} AS label, r.probability, {{ shown_log("r.probability") }} AS log_probability
FROM ({% include target_kind.template("smooth/priors.sql") %}) AS r
