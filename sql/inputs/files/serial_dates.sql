{# Returns: the index of each column whose first cells all lie among a spreadsheet's serial numbers for 1990 to 2039. #}
SELECT index
FROM (
    SELECT
        unnest(range({{ names | length }})) AS index,
        unnest([{% for name in names %}TRY_CAST({{ dialect.name("src", name) }} AS DOUBLE), {% endfor %}]) AS number
    FROM (SELECT {{ names | map("name") | join }} FROM {{ relation }} AS src LIMIT 1000) AS src
)
GROUP BY index
HAVING min(number) >= 32874 AND max(number) <= 51135 AND min(number) < max(number)
ORDER BY index
