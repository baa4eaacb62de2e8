{# The wide shape on DuckDB. Each value gets a small number, its code, and the codes of a pack of terms make one number.
   The pack's evidence is summed beforehand for each such number, so one lookup serves them all. #}

{# `wide`, with each value's code. The terms in `firsts` number their values in order, from the column `first`.
   `listed` has the rows term, value, code. A combination's code is the sum of its parts' digits, in `parted`. #}
{% macro coded(wide, firsts, listed, parted) %}
{% set in_order %}row_number() OVER (PARTITION BY w.term ORDER BY w.value COLLATE "binary" ASC){% endset %}
{% set code %}COALESCE(c.code, f.first + {{ in_order }} - 1){% endset %}
SELECT w.* EXCLUDE (parts), {% if parted %}CASE w.term
{% for term, digits in parted.items() %}
    WHEN {{ term }} THEN 0{% for digit in digits %}
        + {{ d.translate(d.as_text(("w.parts[" ~ loop.index ~ "]") | sql), digit, Family.INTEGER) }}{% endfor %}

{% endfor %}
    ELSE {{ code }} END{% else %}{{ code }}{% endif %} AS code
FROM (SELECT *, string_split(replace(value, ' | ', ' & '), ' & ') AS parts FROM ({{ wide }})) AS w
LEFT JOIN ({{ firsts }}) AS f ON f.term = w.term
LEFT JOIN ({{ listed }}) AS c ON c.term = w.term AND c.value = w.value
{% endmacro %}

{# sqlnb_packs: pack, code and `columns`. `members` has the rows pack, total (its size), term, stride, size.
   Were they taken for one row, so would the rows be that are joined to them, and a later join would hold those all. #}
{% macro summed(members, columns) %}
{% set sums %}
(
SELECT m.pack, m.code{% for name in columns %}, COALESCE(SUM(w.{{ name }}), 0) AS {{ name }}{% endfor %}

FROM (SELECT m.*, unnest(range(m.total)) AS code FROM ({{ members }}) AS m) AS m
LEFT JOIN sqlnb_wide AS w ON w.term = m.term AND w.code = m.code // m.stride % m.size
GROUP BY m.pack, m.code
)
{% endset %}
FROM {{ d.overrated(sums, times=3) }}
{% endmacro %}

{# The LIMIT, modulo and ABS change nothing, but show the planner the codes' number and range. #}
{% macro join(pack, code) -%}
JOIN (
    SELECT w.* EXCLUDE (pack, code), CAST(ABS(w.code % {{ code.size }}) AS INTEGER) AS code
    FROM (SELECT * FROM sqlnb_packs WHERE pack = {{ pack }} LIMIT {{ code.size }}) AS w
) AS pack{{ pack }} ON pack{{ pack }}.code = ABS({{ code.sql }})
{%- endmacro %}

{# The same rows for the `columns` of any `relation` with codes, if each of the terms in `sizes` is a pack by itself. #}
{% macro each_code(relation, sizes, columns) %}
(
SELECT m.term AS pack, m.code, w.{{ columns | join(", w.") }}
FROM (SELECT m.term, unnest(range(m.size)) AS code FROM ({{ sizes }}) AS m) AS m
LEFT JOIN {{ relation }} AS w ON w.term = m.term AND w.code = m.code
)
{% endmacro %}

{# All the packs as one row with one list, which a code indexes. #}
{% macro as_list(packs, columns, alias) -%}
CROSS JOIN (
    SELECT list(struct_pack(w.{{ columns | join(", w.") }}) ORDER BY w.pack ASC, w.code ASC) AS rows
    FROM {{ packs }} AS w
) AS {{ alias }}
{%- endmacro %}
