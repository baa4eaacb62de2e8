{# Why SQL refuses to write a revision. Each macro is a SELECT that returns a row if it must. #}

{# THE MODEL. `table` is the model table. #}

{% macro has_header(table, key, value=none) -%}
SELECT 1 FROM {{ table }} AS s WHERE s.part = 'model' AND s.feature = {{ key | text }}
    {%- if value is not none %} AND s.value = {{ value | text }}{% endif %}
{%- endmacro %}

{% macro unless(select) %}SELECT 1 FROM (SELECT 1 AS one) AS r WHERE NOT EXISTS ({{ select }}){% endmacro %}

{# THE ROWS. Conditions and cells call the `source` src. #}

{% macro any_row(source, condition) -%}
{% call(relation) scan(source, d.barrier()) %}SELECT 1 FROM {{ relation }} AS src WHERE {{ condition }}{% endcall %}
{%- endmacro %}

{# One row, though the source has none, of `expressions` that tell its columns' types. #}
{% macro probe(source, expressions) -%}
SELECT {% for x in expressions %}{{ between(loop, ", ") }}{{ x }} AS type{{ loop.index }}{% endfor %}

FROM (SELECT 1 AS one) AS r LEFT JOIN (SELECT * FROM {{ source }} AS src LIMIT 0) AS src ON 1 = 1
{%- endmacro %}

{% macro other_types(source, expressions, expected) -%}
SELECT 1 FROM ({{ probe(source, expressions) }}) AS r
WHERE ({% for _ in expected %}{{ between(loop, ", ") }}r.type{{ loop.index }}{% endfor %})
    <> ({{ dialect.texts(expected) }})
{%- endmacro %}

{# `shows_other_order` of method/derived.py. `starts` is inputs/time_starts.sql, and the two times read its rows. #}
{% macro other_order(starts, as_known, as_other) -%}
SELECT 1 FROM (
    SELECT
        SUM(CASE WHEN r.known IS NULL AND r.other IS NOT NULL THEN r.n END) AS swapped,
        SUM(CASE WHEN r.known IS NOT NULL AND r.other IS NULL THEN r.n ELSE 0 END) AS agreeing
    FROM (
    {% call(relation) scan(("(" ~ starts ~ ")") | sql, d.barrier()) %}
        SELECT src.n, {{ as_known }} AS known, {{ as_other }} AS other FROM {{ relation }} AS src
    {% endcall %}
    ) AS r
) AS r
WHERE 9 * r.swapped >= r.agreeing
{%- endmacro %}

{# THE COUNTS. These are `check` of method/summary.py. #}

{% macro _of_part(counts, part) %}{{ counts }} AS c WHERE c.term IS NULL AND c.part = {{ part | text }}{% endmacro %}
{% macro labels(counts) %}SELECT c.label FROM {{ _of_part(counts, "class") }}{% endmacro %}
{% macro _classes(counts) %}(SELECT COUNT(*) AS classes FROM {{ _of_part(counts, "class") }}) AS r{% endmacro %}

{% macro bad_weights(counts) %}SELECT 1 FROM {{ _of_part(counts, "invalid") }}{% endmacro %}
{% macro too_few_classes(counts) -%}
SELECT 1 FROM (SELECT COUNT(*) AS n FROM {{ counts }} AS c WHERE c.term IS NULL AND c.part IN ('class', 'empty')) AS r
WHERE r.n < 2
{%- endmacro %}
{% macro too_many_classes(counts, most) -%}
SELECT 1 FROM {{ _classes(counts) }} WHERE r.classes > {{ most }}
{%- endmacro %}

{# There are no more values than counts, and those are quicker to number. #}
{% macro too_many_values(counts, most) -%}
SELECT 1 FROM {{ _classes(counts) }}
WHERE CASE WHEN r.classes * (SELECT COUNT(*) FROM {{ counts }} AS c) > {{ most }} THEN r.classes * (
    SELECT COUNT(*) FROM (SELECT DISTINCT c.term, c.value FROM {{ counts }} AS c WHERE c.value IS NOT NULL) AS v
) END > {{ most }}
{%- endmacro %}

{% macro lacking_prior(counts, table) -%}
SELECT 1 FROM {{ _of_part(counts, "class") }}
    AND EXISTS (SELECT 1 FROM {{ table }} AS s WHERE s.part = 'prior')
    AND c.label NOT IN (SELECT s.label FROM {{ table }} AS s WHERE s.part = 'prior')
{%- endmacro %}

{% macro only_zero_priors(counts, table) -%}
SELECT 1 FROM (
    SELECT MAX(s.weight) AS most FROM {{ table }} AS s WHERE s.part = 'prior' AND s.label IN ({{ labels(counts) }})
) AS r
WHERE r.most = 0
{%- endmacro %}

{# The views and scorers cast a label to the target's `type`. #}
{% macro unfit_number(counts, type) -%}
{% set label = "c.label" | sql %}
SELECT 1 FROM {{ _of_part(counts, "class") }} AND {{ d.as_double(d.label_as(label, type)) }} <> {{ d.as_double(label) }}
{%- endmacro %}
