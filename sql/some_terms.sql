{# Returns: a relation: the state, less the rows of all terms but `terms`. #}
(SELECT s.* FROM {{ state }} AS s WHERE s.term IS NULL{% if terms %} OR s.term IN ({{ terms | join }}){% endif %})
