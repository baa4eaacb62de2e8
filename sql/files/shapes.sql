{# Returns: for each column (by its index in `names`) and shape of cell: how many, and the first one.
   Reads:   about one row in `one_in`.
   The columns are stacked so that the patterns are compiled once, however wide the file is. #}
{% import "files/cells.sql" as cells %}
WITH stacked AS (
    SELECT
        {{ position }} AS position,
        unnest(range({{ names | length }})) AS index,
        unnest([{% for name in names %}{{ cells.as_text(dialect.name("src", name)) }}, {% endfor %}]) AS cell
    FROM {{ relation }} AS src
    {% if one_in > 1 %}
    WHERE hash({{ position }}) % {{ one_in }} = 0
    {% endif %}
),
shaped AS (
    SELECT position, index, text, {{ cells.shape("text" | sql) }} AS shape
    FROM (SELECT position, index, {{ cells.cleaned("cell" | sql) }} AS text FROM stacked)
)
SELECT index, shape, count(*), min(position), arg_min(text, position)
FROM shaped
WHERE shape IS NOT NULL
GROUP BY index, shape
