{# Returns: feature, folded, known: the one known value, if there is just one, that each folded spelling stands for.
   Reads:   counts; `categories`, rows of a categorical term and its feature's number; `aliases`, more spellings. #}
{% from "match/fold.sql" import fold %}
SELECT s.feature, s.folded, MIN(s.known) AS known
FROM (
{% if categories %}
    SELECT t.feature, {{ fold("c.value" | sql) }} AS folded, c.value AS known
    FROM (SELECT DISTINCT c.term, c.value FROM {{ counts }} AS c WHERE c.part = 'count') AS c
    JOIN ({{ categories }}) AS t ON t.term = c.term
{% endif %}
{% if aliases %}
    {% if categories %}UNION ALL {% endif %}SELECT a.feature, a.folded, a.known FROM ({{ aliases }}) AS a
{% endif %}
) AS s
GROUP BY s.feature, s.folded
HAVING MIN(s.known) = MAX(s.known)
