{# Returns: term, value: those of `values` that each term has counted. #}
SELECT DISTINCT c.term, c.value FROM {{ state }} AS c WHERE c.part = 'count' AND c.value IN ({{ values | map("text") | join }})
