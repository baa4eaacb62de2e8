{# Returns: the start of each distinct value whose hash sorts `below` this: the same on every engine and in any order.
   Where values are `repeated`, grouping them first is cheaper than hashing each row. Without the count in it, an engine
   would move the condition down to the rows. #}
{% set hash = d.md5("r.x" | sql) %}
SELECT DISTINCT {{ d.start_of("r.x" | sql, length) }}
{% if repeated %}
FROM (SELECT r.x, COUNT(*) AS n FROM ({{ rows }}) AS r WHERE r.label IS NOT NULL GROUP BY r.x) AS r
WHERE CASE WHEN r.n > 0 THEN {{ hash }} END < {{ below | text }}
{% else %}
FROM ({{ rows }}) AS r
WHERE r.label IS NOT NULL AND {{ hash }} < {{ below | text }}
{% endif %}
