{# Returns: how often each token of a column comes with each label.
   `by_words` counts what lies between spaces first, so each distinct word is tokenised once. #}
{% from "common/formulas.sql" import no_moments, token_amount %}
{% set bracketed %}({{ rows }}){% endset %}
{% set documents %}
{% if by_words %}
(
    SELECT p.label, p.token AS x{{ term }}, SUM(p.w) AS w
    FROM ({{ d.explode(bracketed, ["r.label" | sql, "r.w" | sql], d.words(document)) }}) AS p
    GROUP BY p.label, p.token
)
{% else %}
{{ bracketed }}
{% endif %}
{% endset %}
{% set lists %}(SELECT r.label, r.w, {{ tokens }} AS tokens FROM {{ documents }} AS r{{ d.barrier() }}){% endset %}
{% set amount %}r.w * {{ token_amount(d.list_length("r.tokens" | sql), length_power) }} AS amount{% endset %}
SELECT {{ term }} AS term, t.token AS value, t.label, {{ d.as_double("SUM(t.amount)" | sql) }} AS n, {{ no_moments() }}
FROM ({{ d.explode(lists, ["r.label" | sql, amount], "r.tokens" | sql) }}) AS t
GROUP BY t.token, t.label
