{# Returns: for each column (by its index in `columns`) and pattern of cell: how many, where the first is, and
            whether a plain cast reads them all as numbers.
   Reads:   about one row in `one_in`.
   The columns are stacked and equal cells grouped, so the patterns are compiled once and tried on few
   cells. Plain numbers are first replaced by one stand-in of the same pattern. #}
{% import "inputs/files/cells.sql" as cells %}
WITH stacked AS (
    SELECT
        {{ position }} AS position,
        unnest(range({{ columns | length }})) AS index,
        unnest([
        {% for cell in columns %}
            {{ cells.as_text(cell) }},
        {% endfor %}
        ]) AS cell
    FROM {{ relation }} AS src
    {% if one_in > 1 %}
    WHERE hash({{ position }}) % {{ one_in }} = 0
    {% endif %}
),
grouped AS (
    SELECT
        index,
        CASE
            WHEN contains(cell, '.') THEN CASE
                WHEN regexp_full_match(cell, '-?\d+\.(?:\d\d?|\d{4,})') THEN '0.5'
                WHEN regexp_full_match(cell, '-?[1-9]\d?\d?\.\d{3}') THEN '1.234'
                ELSE cell
            END
            WHEN regexp_full_match(cell, {{ cells.whole | text }}) THEN '0'
            WHEN regexp_full_match(cell, '-?\d+,(?:\d\d?|\d{4,})') THEN '0,5'
            ELSE cell
        END AS sample,
        count(*) AS n,
        min(position) AS position
    FROM stacked
    GROUP BY index, sample
),
classified AS (
    SELECT index, n, position, sample, {{ cells.pattern("text" | sql) }} AS pattern
    FROM (SELECT index, n, position, sample, {{ cells.cleaned("sample" | sql) }} AS text FROM grouped)
)
SELECT index, pattern, sum(n), min(position), bool_and(TRY_CAST(sample AS DOUBLE) IS NOT NULL)
FROM classified
WHERE pattern IS NOT NULL
GROUP BY index, pattern
