{% macro floor(x) %}FLOOR({{ x }}){% endmacro %}
{% macro is_whole(x) %}{{ x }} = {{ d.floor(x) }}{% endmacro %}
{% macro exp(x) %}EXP({{ x }}){% endmacro %}
{% macro greatest(xs) %}GREATEST({{ xs | join }}){% endmacro %}
{% macro least(xs) %}LEAST({{ xs | join }}){% endmacro %}

{% macro sum_all(xs) %}{{ xs | join(" + ") }}{% endmacro %}

{# The sum of those that are not NULL. `bulk` says that speed for each row matters more than planning time. #}
{% macro sum_present(xs, bulk) %}{% for x in xs %}{{ between(loop, " + ") }}COALESCE({{ x }}, 0){% endfor %}{% endmacro %}

{# After AS in a WITH clause: compute this once. #}
{% macro materialized() %}MATERIALIZED {% endmacro %}

{# The body of such a clause, for an engine that has no such word. #}
{% macro once(select, name) %}{{ select }}{% endmacro %}
{% macro with_once() %}WITH{% endmacro %}

{# A relation that is joined on these strings, and the condition for one of them: `column` is the relation's. #}
{% macro keyed(relation, names=("value",)) %}{{ relation | sql }}{% endmacro %}
{% macro keyed_join() %}JOIN{% endmacro %}
{% macro same_text(column, x) %}{{ column | sql }} = {{ x | sql }}{% endmacro %}

{# At the end of a SELECT: do not copy its expressions into each place that reads them. #}
{% macro fence() %}{% endmacro %}
{# The same in a view that scores this many classes, where a filter on the rows has to reach the table. #}
{% macro view_fence(classes) %}{{ d.fence() }}{% endmacro %}

{# A SELECT that may have many rows, whatever the planner guesses. #}
{% macro many(select) %}{{ select }}{% endmacro %}

{# After the SELECT that joins the rows to these small relations. #}
{% macro join_hints(aliases) %}{% endmacro %}

{# Tells apart the rows of a materialised relation, or at least those with different `text`. #}
{% macro document_key(text) %}{{ d.row_number() }}{% endmacro %}
{% macro row_number() %}ROW_NUMBER() OVER (){% endmacro %}

{# A relation that the planner should take for far larger than it seems, and so stream past the other side of a join. #}
{% macro overrated(relation) %}{{ relation }}{% endmacro %}

{# The relation's rows `r` with one row for each document key. #}
{% macro documents(relation, key, text) %}{{ relation }}{% endmacro %}

{# One row for each row `r` of `relation` and each of `terms`: `carry`, term, and each column's expression for that term. #}
{% macro unpivot(relation, carry, terms, columns) %}
SELECT {% for x in carry %}{{ x }}, {% endfor %}u.term
    {%- for name, xs in columns.items() %},
    CASE u.term {% for x in xs %}WHEN {{ terms[loop.index0] }} THEN {{ x }} {% endfor %}END AS {{ name | sql }}
    {%- endfor %}

FROM {{ relation }} AS r
CROSS JOIN ({{ dialect.rows({"term": Family.INTEGER}, terms | batch(1) | list) }}) AS u
{% endmacro %}

{# One row for each label and each combination of a pack's cells: label, the cells, and `n`. Cells of other packs are NULL.
   There are several packs only where the dialect has `grouping_scans`. `floats` are the cells of that family. #}
{% macro group_packs(rows, packs, n, floats) %}
SELECT r.label{% for pack in packs %}{% for x in pack %}, r.{{ x }}{% endfor %}{% endfor %}, {{ n }} AS n
FROM ({{ rows }}) AS r
{% if packs | length == 1 %}
GROUP BY r.label, r.{{ packs[0] | join(", r.") }}
{% else %}
GROUP BY r.label, GROUPING SETS ({% for pack in packs %}{{ between(loop, ", ") }}(r.{{ pack | join(", r.") }}){% endfor %})
{% endif %}
{% endmacro %}

{% macro union(selects) %}
{% for select in selects %}
{{ between(loop, "UNION ALL ") }}SELECT * FROM (
{{ select }}
) AS u{{ loop.index }}
{% endfor %}
{% endmacro %}

{# Numbers an input's rows in the order of a plain scan, for an engine whose joins would shuffle them. #}
{% macro position(is_table) %}{% endmacro %}

{# What the store's index holds of a value. #}
{% macro index_key(x) %}{{ x }}{% endmacro %}
