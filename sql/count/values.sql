{# Returns: how often each value of some columns comes with each label.
   One GROUP BY counts the combinations in each pack of columns; each column's counts are then summed out of those.
   There are several `packs` only where the dialect has `grouping_scans`. A group's cells of other packs are NULL.
   If the columns are `stacked`, the last GROUP BY does all the counting. #}
{% from "common/formulas.sql" import if_present, no_moments %}
{% set n = ("SUM(r.w)" if weighted else "COUNT(*)") | sql %}
{% set combinations -%}
(
{% if dialect.groups_by_one_key %}
{{ d.group_by_one_key(rows, packs[0], n, floats) }}
{% elif stacked %}
SELECT r.*, r.w AS n FROM ({{ rows }}) AS r
{% else %}
SELECT r.label{% for pack in packs %}, r.{{ pack | join(", r.") }}{% endfor %}, {{ n }} AS n
FROM ({{ rows }}) AS r
    {% if packs | length == 1 %}
GROUP BY r.label, r.{{ packs[0] | join(", r.") }}
    {% else %}
GROUP BY r.label, GROUPING SETS (
    {% for pack in packs %}{{ between(loop, ", ") }}(r.{{ pack | join(", r.") }}){% endfor %}
)
    {% endif %}
{% endif %}
)
{%- endset %}
{% if terms | length == 1 and groups_are_values and not stacked %}
SELECT {{ terms[0] }} AS term, {{ texts[0] }} AS value, r.label, {{ d.as_double("r.n" | sql) }} AS n, {{ no_moments() }}
FROM {{ combinations }} AS r
{# Tied to the count, the condition is tested once a group. By itself it would be moved down to every row. #}
WHERE {{ if_present(texts[0], "r.n" | sql) }} > 0
{% else %}
SELECT c.term, c.value, c.label, {{ d.as_double("SUM(c.n)" | sql) }} AS n, {{ no_moments() }}
FROM ({{ d.unpivot(combinations, ["r.label" | sql, "r.n" | sql], terms, {"value": texts}) }}) AS c
WHERE c.value IS NOT NULL
GROUP BY c.term, c.value, c.label
{% endif %}
