{# Returns: a row if some `key` of `relation` is NULL or repeats: 1 if it is NULL, and else 0.
   A key that is declared `unique` need not be grouped. #}
{% set missing %}{% for x in key %}{{ between(loop, " OR ") }}{{ x }} IS NULL{% endfor %}{% endset %}
{% if unique %}
SELECT 1 AS missing
FROM {{ relation }} AS src
WHERE {{ missing }}
{% else %}
SELECT MAX(CASE WHEN {{ missing }} THEN 1 ELSE 0 END) AS missing
FROM {{ relation }} AS src
GROUP BY {{ key | join }}
HAVING COUNT(*) > 1 OR MAX(CASE WHEN {{ missing }} THEN 1 ELSE 0 END) = 1
{% endif %}
LIMIT 1
