{# Returns: the position, from 0, of each of `cells` that holds one value in several spellings. #}
{% from "evaluate/keys.sql" import any_spelling %}
{% for x in cells %}
{{ between(loop, "UNION ALL ") }}SELECT {{ loop.index0 }}
FROM (
    SELECT COUNT(r.x) AS spellings, COUNT(DISTINCT {{ d.text_key(d.as_text(any_spelling("r.x" | sql))) }}) AS meanings
    FROM (
        {% call(source) scan(source, d.barrier()) %}
        SELECT DISTINCT {{ x }} AS x FROM {{ source }} AS src
        {% endcall %}
    ) AS r
) AS r
WHERE r.meanings < r.spellings
{% endfor %}
