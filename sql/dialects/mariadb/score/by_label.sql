{# As sql/score/by_label.sql, but a subquery in FROM cannot read the row `r` here. So each of the sums that were `found`
   becomes a string in the row, of numbers of a fixed width by class, and each step of choose.sql is a subquery over the
   classes that reads those. One pass of lookups sums a block of as many classes as the model has now. #}
{% from model.spec.target_kind.template("score/choose.sql") import result_columns, steps with context %}
{% from "score/within_row.sql" import sum_of %}
{% set width, block, fields = 36, model.labels | length, model.fields %}
{% set classes %}FROM {{ model.relation }} AS s WHERE s.part = 'constant' AND s.term = 0{% endset %}

{% macro of_block(some, first) -%}
(
    SELECT CONCAT(
    {% for i in range(block) %}{% for field in fields %}
        LPAD(COALESCE({{ sum_of(some, field, (first ~ " + " ~ i) | sql) }}, 0), {{ width }}, ' '),
    {% endfor %}{% endfor %}
        '')
    FROM {{ some.rows }}
)
{%- endmacro %}
{# Only the classes that came later pass through GROUP_CONCAT, whose length a reader's setting limits. #}
{% macro numbers(some) -%}
CAST(CONCAT_WS('', {{ of_block(some, 0) }}, (
    SELECT GROUP_CONCAT({{ of_block(some, "s.k") }} ORDER BY s.k SEPARATOR '')
    {{ classes }} AND s.k > 0 AND MOD(s.k, {{ block }}) = 0
)) AS BINARY)
{%- endmacro %}
{% macro number(i, position) -%}
CAST(SUBSTR(r.sums{{ i }}, (s.k * {{ fields | length }} + {{ position }}) * {{ width }} + 1, {{ width }}) AS DOUBLE)
{%- endmacro %}

{% set sums = {} %}
{% for field in fields %}
    {% set position = loop.index0 %}
    {% set sum -%}
    ({% for some in found %}{{ between(loop, " + ") }}{{ number(loop.index, position) }}
        {%- if some.factor %} * r.factor{{ loop.index }}{% endif %}{% endfor %})
    {%- endset %}
    {% do sums.update({field: sum}) %}
{% endfor %}
{% include "score/rows.sql" %},
sqlnb_classes0 AS (
    SELECT {% for name in carry %}r.{{ name }}, {% endfor %}
    {%- for some in found %}{{ between(loop, ",") }}
        {{ numbers(some) }} AS sums{{ loop.index }}
        {%- if some.factor %}, {{ some.factor }} AS factor{{ loop.index }}{% endif %}
    {%- endfor %}

    FROM sqlnb_rows AS r{{ barrier }}
)
{%- call(earlier, results, probability) steps(sums, "r", decision, costs, output.predictions | length) %}
{% for aggregates in earlier + [results] %},
sqlnb_classes{{ loop.index }} AS (
    SELECT r.*
    {%- for name, x in aggregates.items() %},
        (SELECT {{ x }} {{ classes }}) AS {{ name }}
    {%- endfor %}

    FROM sqlnb_classes{{ loop.index0 }} AS r{{ barrier }}
)
{%- endfor %}

SELECT {% call(name) result_columns(model, kept, output, label_type, decision) %}r.{{ name | sql }}{% endcall %}

FROM sqlnb_classes{{ earlier | length + 1 }} AS r
{% endcall %}
{# GROUP_CONCAT cuts a long string short in silence. #}
{% set cut = "sqlnb: The model has gained too many classes for group_concat_max_len. Run `sqlnb update`. [sqlnb]" %}
WHERE {{ model.guard }} AND CASE
    WHEN LENGTH(r.sums1) >= (SELECT COUNT(*) {{ classes }}) * {{ width * fields | length }} THEN 1
    ELSE {{ d.fail(cut) }}
END = 1
