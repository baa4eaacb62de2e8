{# Returns: the start of each distinct value whose hash sorts `below` this: the same on every engine and in any order.
   Where values are `repeated`, grouping them first is cheaper than hashing each row. #}
SELECT DISTINCT {{ d.start_of("r.x" | sql, length) }}
FROM (
    SELECT {% if repeated %}DISTINCT {% endif %}r.x FROM ({{ rows }}) AS r WHERE r.label IS NOT NULL
) AS r
WHERE {{ d.md5("r.x" | sql) }} < {{ below | text }}
