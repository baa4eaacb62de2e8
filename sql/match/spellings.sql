{# Returns: feature, normalised, known: the one known value, if there is just one, that each normalised cell stands for.
   Reads:   counts; `categories`, rows of a term, a feature's number and its axis in the term's values;
            `aliases`, more spellings. Only with `split` are there axes. #}
{% set category %}
CASE WHEN t.axis = 0 THEN c.value ELSE
    {% for _ in special %}REPLACE({% endfor -%}
        NULLIF(SPLIT_PART(REPLACE(c.value, ' | ', ' & '), ' & ', CAST(t.axis AS INTEGER)),
    {{ missing | text }}){% for mark in special | reverse %}, {{ ("\\" ~ mark) | text }}, {{ mark | text }}){% endfor %}

END
{%- endset %}
SELECT s.feature, s.normalised, MIN(s.known) AS known
FROM (
{% if categories %}
    SELECT c.feature, {{ d.as_text(d.normalise_known("c.known" | sql)) }} AS normalised, c.known
    FROM (
        SELECT DISTINCT t.feature, {{ category if split else "c.value" | sql }} AS known
        FROM {{ counts }} AS c
        JOIN ({{ categories }}) AS t ON t.term = c.term
        WHERE c.part = 'count'
    ) AS c
    WHERE c.known IS NOT NULL
{% endif %}
{% if aliases %}
    {% if categories %}UNION ALL {% endif %}SELECT a.feature, a.normalised, a.known FROM ({{ aliases }}) AS a
{% endif %}
) AS s
GROUP BY s.feature, s.normalised
HAVING MIN(s.known) = MAX(s.known)
