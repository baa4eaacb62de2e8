{# Returns: for the commonest starts of some written times: how many cells have each, and the first and last of them.
   Six characters hold a day and a month that are written as numbers, so they show the order of the two.
   There are few starts, and no cell has to be parsed. #}
SELECT COUNT(*) AS n, MIN(r.x) AS least_text, MAX(r.x) AS greatest_text
FROM (
    {% call(source) scan(source, d.barrier()) %}
    SELECT {{ d.as_text(d.start_of(d.as_text(d.trim_time(d.time_string(cell))), 100)) }} AS x FROM {{ source }} AS src
    {% endcall %}
) AS r
GROUP BY {{ d.start_of("r.x" | sql, 6) }}
HAVING COUNT(r.x) > 0
ORDER BY n DESC
LIMIT 5000
