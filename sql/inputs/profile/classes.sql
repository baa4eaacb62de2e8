{# Returns: the number of different labels, or about `limit` if there are more. #}
SELECT COUNT({{ label }}) FROM (SELECT DISTINCT r.label FROM ({{ rows }}) AS r LIMIT {{ limit }}) AS r
