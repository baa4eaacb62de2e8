{# The parts of a SELECT that engines write differently: arithmetic, unions and pivots. #}

{% macro floor(x) %}FLOOR({{ x }}){% endmacro %}
{% macro is_whole(x) %}{{ x }} = {{ d.floor(x) }}{% endmacro %}
{# What stands before the brackets of a natural logarithm. It may be a product, so it never follows a slash. #}
{% macro ln() %}LN{% endmacro %}
{% macro exp(x) %}EXP({{ x }}){% endmacro %}
{% macro variance(x) %}VAR_POP({{ x }}){% endmacro %}
{% macro greatest(xs) %}{% if xs | length > 1 %}GREATEST{% endif %}({{ xs | join }}){% endmacro %}
{% macro least(xs) %}{% if xs | length > 1 %}LEAST{% endif %}({{ xs | join }}){% endmacro %}

{# In brackets, since engines limit the depth of an expression. #}
{% macro sum_all(xs) -%}
{% if xs | length <= 50 %}{{ xs | join(" + ") }}
{%- else %}{% for some in xs | batch(50) %}{{ between(loop, " + ") }}({{ some | join(" + ") }}){% endfor %}{% endif %}
{%- endmacro %}

{# The body of a WITH clause that is to be computed once, for an engine that has no word for `materialized`. #}
{% macro once(select, name) %}{{ select }}{% endmacro %}
{% macro with_once() %}WITH{% endmacro %}

{# Tells apart the documents of the numbered rows `r`. Short ones often repeat, and may share a key if `alike`. #}
{% macro document_key(text, alike) -%}
{% if alike %}CASE WHEN LENGTH({{ text }}) <= 100 THEN '=' || {{ text }} ELSE {{ d.as_text("r.row_id" | sql) }} END
{%- else %}r.row_id{% endif %}
{%- endmacro %}
{% macro row_number() %}ROW_NUMBER() OVER (){% endmacro %}
{# The same in the order of some expressions, if there are any. #}
{% macro row_number_by(xs) -%}
{% if xs %}ROW_NUMBER() OVER (ORDER BY {{ xs | join }}){% else %}{{ d.row_number() }}{% endif %}
{%- endmacro %}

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

{# The sum of those that are not NULL. `bulk` says that speed for each row matters more than planning time. #}
{% macro sum_present(xs, bulk) %}{{ d.sum_all(xs | map("each", d.or_zero) | list) }}{% endmacro %}
{% macro or_zero(x) %}COALESCE({{ x }}, 0){% endmacro %}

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

{# The JOIN that brings each row `sums`, by name, over `rows`, a FROM clause that reads that row. #}
{% macro lateral(sums, rows, alias) -%}
LEFT JOIN LATERAL (
    SELECT {% for name, x in sums.items() %}{{ between(loop, ",\n        ") }}{{ x }} AS {{ name }}{% endfor %}

    {{ rows }}
) AS {{ alias }} ON 1 = 1
{%- endmacro %}
{# One of the sums that `lateral` brings. #}
{% macro lateral_sum(alias, name, position) %}{{ alias }}.{{ name }}{% endmacro %}

{# Within the FROM clause of `lateral`: a SELECT of each list of `columns` in turn, from the one before it, called `s`.
   MySQL gives wrong rows from a WITH clause there. #}
{% macro chained(first, columns) -%}
{% for listed in columns | reverse %}
SELECT {{ listed }} FROM (
{% endfor %}
{{ first }}
{% for _ in columns %}) AS s{% endfor %}
{%- endmacro %}

{# For the FROM clause of `lateral`, a relation `c` of term and value, from a value for each term.
   The `cells` that the values read are worked out once, though a view has no barrier. #}
{% macro row_values(terms, values, cells) -%}
{% set row %}(SELECT r.{{ cells | join(", r.") }}{{ d.barrier() }}){% endset %}
({{ d.unpivot(row, [], terms, {"value": values}) }}{{ d.barrier() }}) AS c
{%- endmacro %}

{# True for about this share of the rows. #}
{% macro by_chance(share) %}RANDOM() < {{ share | double }}{% endmacro %}
