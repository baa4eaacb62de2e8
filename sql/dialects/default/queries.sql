{# The parts of a SELECT that engines write or plan differently: arithmetic, joins, barriers and pivots. #}

{% macro floor(x) %}FLOOR({{ x }}){% endmacro %}
{% macro is_whole(x) %}{{ x }} = {{ d.floor(x) }}{% endmacro %}
{% macro exp(x) %}EXP({{ x }}){% endmacro %}
{% macro greatest(xs) %}GREATEST({{ xs | join }}){% endmacro %}
{% macro least(xs) %}LEAST({{ xs | join }}){% endmacro %}

{# In brackets, since engines limit the depth of an expression. #}
{% macro sum_all(xs) -%}
{% if xs | length <= 50 %}{{ xs | join(" + ") }}
{%- else %}{% for some in xs | batch(50) %}{{ between(loop, " + ") }}({{ some | join(" + ") }}){% endfor %}{% endif %}
{%- endmacro %}

{# After AS in a WITH clause: compute this once. #}
{% macro materialized() %}MATERIALIZED {% endmacro %}

{# The body of such a clause, for an engine that has no such word. #}
{% macro once(select, name) %}{{ select }}{% endmacro %}
{% macro with_once() %}WITH{% endmacro %}

{# A relation that is joined on these strings, and the condition for one of them: `column` is the relation's. #}
{% macro keyed(relation, names=("value",)) %}{{ relation | sql }}{% endmacro %}
{% macro keyed_join() %}JOIN{% endmacro %}
{% macro same_text(column, x) %}{{ column | sql }} = {{ x | sql }}{% endmacro %}

{# A LEFT JOIN to a relation whose every row has a match. #}
{% macro matched_left_join() %}LEFT JOIN{% endmacro %}

{# At the end of a SELECT: do not copy its expressions into each place that reads them. #}
{% macro barrier() %}{% endmacro %}
{# The same in a view that scores this many classes, where a filter on the rows has to reach the table. #}
{% macro view_barrier(classes) %}{{ d.barrier() }}{% endmacro %}

{# A SELECT that may have many rows, whatever the planner guesses. It has no more than `most`, if that is known. #}
{% macro many(select, most=none) %}{{ select }}{% endmacro %}

{# After the SELECT that joins the rows to these small relations. #}
{% macro join_hints(aliases) %}{% endmacro %}

{# Tells apart the documents of the numbered rows `r`. Short ones often repeat, and may share a key if `alike`. #}
{% macro document_key(text, alike) -%}
{% if alike %}CASE WHEN LENGTH({{ text }}) <= 100 THEN '=' || {{ text }} ELSE {{ d.as_text("r.row_id" | sql) }} END
{%- else %}r.row_id{% endif %}
{%- endmacro %}
{% macro row_number() %}ROW_NUMBER() OVER (){% endmacro %}

{# A relation that the planner should take for far larger than it seems, and so stream past the other side of a join. #}
{% macro overrated(relation) %}{{ relation }}{% endmacro %}

{# One row for each row `r` of `relation` and each of `terms`: `carry`, term, and each column's expression for
   that term. #}
{% macro unpivot(relation, carry, terms, columns) %}
SELECT {% for x in carry %}{{ x }}, {% endfor %}u.term
    {%- for name, xs in columns.items() %},
    CASE u.term {% for x in xs %}WHEN {{ terms[loop.index0] }} THEN {{ x }} {% endfor %}END AS {{ name | sql }}
    {%- endfor %}

FROM {{ relation }} AS r
CROSS JOIN ({{ dialect.rows({"term": Family.INTEGER}, terms | batch(1) | list) }}) AS u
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

{# What the model table's index holds of a value. #}
{% macro index_key(x) %}{{ x }}{% endmacro %}

{# The sum of those that are not NULL. `bulk` says that speed for each row matters more than planning time. #}
{% macro sum_present(xs, bulk) %}{{ d.sum_all(xs | map("each", d.or_zero) | list) }}{% endmacro %}
{% macro or_zero(x) %}COALESCE({{ x }}, 0){% endmacro %}

{# The condition that finds a stored value by the model table's index, and a join that takes its left side first. #}
{% macro indexed_text(column, x) %}{{ column }} = {{ x }}{% endmacro %}
{% macro ordered_join() %}JOIN{% endmacro %}

{% macro join_on_text(relation, alias, x) -%}
LEFT JOIN {{ d.keyed("(" ~ relation ~ ")") }} AS {{ alias }} ON {{ d.same_text(alias ~ ".value", x) }}
{%- endmacro %}

{# A row for each of the `groups` of a SELECT, with each field summed for each of `ks`, as <field>0, <field>1
   and so on. #}
{% macro pivot(select, groups, ks, fields) %}
SELECT p.{{ groups | map("sql") | join(", p.") }}
{%- for field in fields %}{% for k in ks %},
    SUM(CASE WHEN p.k = {{ k }} THEN p.{{ field | sql }} END) AS {{ field | sql }}{{ loop.index0 }}
{%- endfor %}{% endfor %}

FROM ({{ select }}) AS p
GROUP BY p.{{ groups | map("sql") | join(", p.") }}
{% endmacro %}

{# The JOIN that brings each row `sums`, by name, over a FROM clause that reads that row; and one of those sums. #}
{% macro lateral(sums, rows, alias) -%}
LEFT JOIN LATERAL (
    SELECT
    {% for name, x in sums.items() %}
        {{ x }} AS {{ name }}{% if not loop.last %},{% endif %}

    {% endfor %}
    {{ rows }}
) AS {{ alias }} ON 1 = 1
{%- endmacro %}
{% macro lateral_sum(alias, name, position) %}{{ alias }}.{{ name }}{% endmacro %}

{# For such a FROM clause, a relation `c` of term and value: from a value for each term, or from a list of tokens.
   The `cells` that the values read are worked out once, though a view has no barrier. #}
{% macro row_values(terms, values, cells) -%}
{% set row %}(SELECT r.{{ cells | join(", r.") }}{{ d.barrier() }}){% endset %}
({{ d.unpivot(row, [], terms, {"value": values}) }}{{ d.barrier() }}) AS c
{%- endmacro %}
{% macro row_tokens(term, list) %}(SELECT {{ term }} AS term, unnest({{ list }}) AS value) AS c{% endmacro %}

{# True for about this share of the rows. #}
{% macro by_chance(share) %}RANDOM() < {{ share | double }}{% endmacro %}
