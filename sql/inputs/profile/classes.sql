{# Returns: the number of different labels, or `limit` if there are more. #}
SELECT COUNT(*) FROM (SELECT DISTINCT r.label FROM ({{ rows }}) AS r LIMIT {{ limit }}) AS k
