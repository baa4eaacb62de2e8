{# Returns: how many rows have a label and a value. #}
SELECT COUNT(r.x) FROM ({{ rows }}) AS r WHERE r.label IS NOT NULL
