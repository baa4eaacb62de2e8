{# The counts that a method smooths. Reads `counts` and sqlnb_state. #}

{# Returns: term, value, label, n, and the term's alpha and weight, for the terms that `method` smooths.
   If the model is `pruned`, rare values and stop words are left out here. With `dropped`, it gives just those.
   With `listed`, the settings add values that may never have been counted. Each gets a count of 0 with no label. #}
{% macro seen(method, dropped=false) %}
{% set terms -%}
SELECT t.term, t.alpha, t.weight, t.min_count FROM sqlnb_state AS t
WHERE t.part = 'term' AND t.kind = {{ method | text }}
{%- endset %}
(
{% if pruned %}
    SELECT c.term, c.value, c.label, c.n, c.alpha, c.weight
    FROM (
        SELECT
            c.*, t.alpha AS alpha, t.weight AS weight, COALESCE(t.min_count, 0) AS min_count,
            {{ target_kind.overall }}(c.n) OVER alike AS total,
            MAX(CASE WHEN c.part = 'stop' THEN 1 ELSE 0 END) OVER alike AS stopped
{% else %}
    SELECT c.term, c.value, c.label, c.n, t.alpha AS alpha, t.weight AS weight
{% endif %}
{% if pruned or listed %}
    FROM (
{% call d.joinable(["part", "term", "value", "label", "n"]) %}
        SELECT c.part, c.term, c.value, c.label, c.n FROM {{ counts }} AS c WHERE c.part = 'count' AND c.n > 0
        UNION ALL
        SELECT s.part, s.term, s.value, s.label, s.n FROM sqlnb_state AS s WHERE s.part IN ('value', 'stop')
{% endcall %}
    ) AS c
{% else %}
    FROM {{ counts }} AS c
{% endif %}
    JOIN ({{ d.many(terms) }}) AS t ON t.term = c.term
    WHERE c.value IS NOT NULL{% if not (pruned or listed) %} AND c.part = 'count' AND c.n > 0{% endif %}

{% if pruned %}
    WINDOW alike AS (PARTITION BY c.term, {{ d.text_key("c.value" | sql) }})
    ) AS c
    WHERE {% if dropped %}c.label IS NOT NULL AND NOT {% endif %}(c.stopped = 0 AND c.total >= c.min_count)
{% endif %}
)
{%- endmacro %}
