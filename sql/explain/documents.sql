{# Returns: one row for each input row that has a document: the carried columns, term, a NULL value, amount. #}
SELECT {% for name in on.carry %}r.{{ name }}, {% endfor %}{{ term }} AS term, {{ d.null(Family.TEXT) }} AS value, 1 AS amount
FROM {{ on.relation }} AS r
WHERE {{ document }} IS NOT NULL
