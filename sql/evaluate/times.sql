{# Returns: the `boundary` as text, how many labelled rows have no moment, and one moment that would not sort as a
   time, if any: in a column of `text`, one that does not start with a year and a month. #}
SELECT
    (SELECT {{ d.as_text("b.moment" | sql) }} FROM ({{ boundary }}) AS b), COUNT(*) - COUNT(r.moment),
{% if text %}
    MIN(CASE WHEN r.moment NOT LIKE '____-__%' AND r.moment NOT LIKE '____/__%' THEN r.moment END)
{% else %}
    NULL
{% endif %}
FROM (SELECT {{ moment }} AS moment FROM {{ source }} AS src WHERE {{ label }} IS NOT NULL) AS r
