{# Returns: the start of each distinct value whose hash sorts `below` this: the same on every engine and in any row
   order. #}
SELECT DISTINCT {{ d.start_of("r.x" | sql, length) }}
FROM ({{ rows }}) AS r
WHERE r.label IS NOT NULL AND {{ d.md5("r.x" | sql) }} < {{ below | text }}
