{# Returns: the `boundary`, as text unless it is for a `literal`; how many labelled rows have nothing `written`; and
   one cell that gives no `moment`, or none before `end`. #}
SELECT
    (SELECT {{ "b.moment" | sql if literal else d.as_text("b.moment" | sql) }} FROM ({{ boundary }}) AS b),
    COUNT(*) - COUNT(r.written),
    MIN(CASE WHEN r.moment IS NULL{% if end %} OR r.moment >= {{ end | text }}{% endif %} THEN r.written END)
FROM (
    {% call(source) scan(source, d.barrier()) %}
    SELECT {{ moment }} AS moment, {{ written }} AS written FROM {{ source }} AS src WHERE {{ label }} IS NOT NULL
    {% endcall %}
) AS r
