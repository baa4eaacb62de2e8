{# Returns: 1 if the labelled rows have numbers `x`, and all could be a month and a year, as 5.2024 is. #}
SELECT MIN(CASE WHEN r.x < 1 OR r.x >= 13 THEN 0
    WHEN r.x - {{ d.floor("r.x" | sql) }} BETWEEN 0.1901 AND 0.2099 THEN 1 ELSE 0 END)
FROM (
    {% call(source) scan(source, d.barrier()) %}
    SELECT {{ x }} AS x FROM {{ source }} AS src WHERE {{ label }} IS NOT NULL
    {% endcall %}
) AS r
WHERE r.x IS NOT NULL
