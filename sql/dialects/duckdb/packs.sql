{# The wide shape on DuckDB. Each value gets a small number, its code, and the codes of a pack of terms make one number.
   The pack's evidence is summed beforehand for each such number, so one join, which indexes an array, serves
   them all. #}

{# sqlnb_coded: sqlnb_wide with the code for the value. `codes` has the rows term, value, code.
   The code of a combination is the sum of its parts' digits, which `parted` has by term. #}
{% macro coded(codes, parted) %}
SELECT w.* REPLACE (c.code AS value)
FROM ({{ codes }}) AS c
JOIN sqlnb_wide AS w ON w.term = c.term AND w.value = c.value
{% for term, digits in parted.items() %}
UNION ALL
SELECT w.* EXCLUDE (parts) REPLACE (0
    {%- for digit in digits %}
    + {{ d.translate(d.as_text(("w.parts[" ~ loop.index ~ "]") | sql), digit, Family.INTEGER) }}
    {%- endfor %} AS value)
FROM (
    SELECT *, string_split(replace(value, ' | ', ' & '), ' & ') AS parts FROM sqlnb_wide WHERE term = {{ term }}
) AS w
{% endfor %}
{% endmacro %}

{# sqlnb_packs: pack, code and `columns`. `members` has the rows pack, total (its size), term, stride, size.
   Were they taken for one row, so would the rows be that are joined to them, and a later join would hold those all. #}
{% macro summed(members, columns) %}
{% set sums %}
(
SELECT m.pack, m.code{% for _, _, name in columns %}, COALESCE(SUM(w.{{ name }}), 0) AS {{ name }}{% endfor %}

FROM (SELECT m.*, unnest(range(m.total)) AS code FROM ({{ members }}) AS m) AS m
LEFT JOIN sqlnb_coded AS w ON w.term = m.term AND w.value = m.code // m.stride % m.size
GROUP BY m.pack, m.code
)
{% endset %}
FROM {{ d.overrated(d.overrated(d.overrated(sums))) }}
{% endmacro %}

{# The LIMIT, modulo and ABS change nothing, but show the planner the codes' number and range. #}
{% macro join(pack, size, alias, code) -%}
JOIN (
    SELECT w.* EXCLUDE (pack, code), CAST(ABS(w.code % {{ size }}) AS INTEGER) AS code
    FROM (SELECT * FROM sqlnb_packs WHERE pack = {{ pack }} LIMIT {{ size }}) AS w
) AS {{ alias }} ON {{ alias }}.code = ABS({{ code }})
{%- endmacro %}

{# Each join copies every column that passes it. So with very many packs, all of them make one row of lists. #}
{% macro lists(columns, alias) -%}
CROSS JOIN (
    SELECT
        {% for _, _, name in columns %}{{ between(loop, ", ") }}[w.{{ name }} FOR w IN rows] AS {{ name }}{% endfor %}

    FROM (SELECT list(w ORDER BY w.pack ASC, w.code ASC) AS rows FROM sqlnb_packs AS w)
) AS {{ alias }}
{%- endmacro %}
