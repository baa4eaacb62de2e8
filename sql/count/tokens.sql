{# Returns: how often each token of a column comes with each label.
   What repeats is counted first, and so tokenised once: what lies between spaces with `by_words`, or else whole
   documents if they are `repeated`. With `listed`, a row's label is a list, and its tokens count for each item. #}
{% from "common/formulas.sql" import no_moments, token_amount %}
{% macro sliced(relation) %}{{ d.in_slices(relation, ("x" ~ number) | sql) if long else relation }}{% endmacro %}
{% set bracketed %}({{ rows }}){% endset %}
{% set documents %}
{% if by_words %}
(
    SELECT p.label, p.token AS x{{ number }}, SUM(p.w) AS w
    FROM ({{ d.explode(sliced(bracketed), ["r.label" | sql, "r.w" | sql], d.words(document)) }}) AS p
    GROUP BY p.label, p.token
)
{% elif repeated %}
(
    SELECT r.label, {{ document }}, {{ d.as_double("SUM(r.w)" | sql) }} AS w
    FROM {{ bracketed }} AS r
    GROUP BY r.label, {{ document }}
)
{% else %}
{{ bracketed }}
{% endif %}
{% endset %}
{% set tokens = d.term_list(term, document, in_view) %}
{% set documents = documents if by_words else sliced(documents) %}
{% set lists %}(SELECT r.label, r.w, {{ tokens }} AS tokens FROM {{ documents }} AS r{{ d.barrier() }}){% endset %}
{% if term.length_power %}
{% set length = d.term_length(term, "r.tokens" | sql, in_view) %}
{# The barrier keeps a document's length from being measured again for each of its tokens. #}
{% set lists %}
(
    SELECT r.label, r.w * {{ token_amount(length, term.length_power) }} AS w, r.tokens
    FROM {{ lists }} AS r{{ d.barrier() }}
)
{%- endset %}
{% endif %}
{% if listed %}
{% set lists %}
(
    SELECT t.token AS label, t.w, t.tokens
    FROM ({{ d.explode(lists, ["r.w" | sql, "r.tokens" | sql], "r.label" | sql) }}) AS t{{ d.barrier() }}
)
{%- endset %}
{% endif %}
SELECT {{ number }} AS term, t.token AS value, t.label, {{ d.as_double("SUM(t.w)" | sql) }} AS n, {{ no_moments() }}
FROM ({{ d.term_rows(term, lists, ["r.label" | sql, "r.w" | sql], "r.tokens" | sql, in_view) }}) AS t
GROUP BY t.token, t.label
