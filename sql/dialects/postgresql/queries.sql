{# Underflow raises, here and in the square of a tiny number. #}
{% macro exp(x) %}CASE WHEN {{ x }} < -690 THEN 0 ELSE EXP({{ x }}) END{% endmacro %}
{% macro bounded(x) -%}
CASE WHEN ABS({{ x }}) < {{ 1e-140 | double }} THEN 0
    WHEN ABS({{ x }}) <= {{ 1e100 | double }} THEN {{ x }}
    WHEN {{ d.finite(x) }} THEN SIGN({{ x }}) * {{ 1e100 | double }}
END
{%- endmacro %}

{# A subquery that mentions a set-returning function is not merged into its reader. This one is never run.
   OFFSET 0 would do as much, but would also keep a filter on a view from reaching the table's index. #}
{% macro barrier() %} WINDOW barrier AS (ORDER BY generate_series(1, 1) + NULL){% endmacro %}

{# The planner can take a model's weights for a single row, and would then read them all for each row of the input.
   It takes an array of unknown length for 10 rows, so it hashes them. Many more would multiply with each join,
   until a reader's query of one row seemed worth seconds of JIT compilation. #}
{% macro many(select, most=none) %}SELECT w.* FROM ({{ select }}) AS w, unnest(ARRAY(SELECT 1)) AS one{% endmacro %}
{% macro many_in_view(select) %}{{ select }}{% endmacro %}

{# This is never a nested loop, however few rows the planner expects on its left. Its reader drops the unmatched. #}
{% macro matched_left_join() %}FULL JOIN{% endmacro %}

{% macro unpivot(relation, carry, terms, columns) %}
SELECT {% for x in carry %}{{ x }}, {% endfor %}unnest(ARRAY[{{ terms | join }}]) AS term
    {%- for name, xs in columns.items() %}, unnest(ARRAY[{{ xs | join }}]) AS {{ name | sql }}{% endfor %}

FROM {{ relation }} AS r
{% endmacro %}

{# An entry of an index has at most 2,704 bytes. #}
{% macro index_key(x) %}left({{ x }}, 200){% endmacro %}

{% macro indexed_text(column, x) -%}
{{ d.index_key(column) }} = {{ d.index_key(x) }} AND {{ column }} = {{ x }}
{%- endmacro %}

{% macro row_values(terms, values, cells) -%}
unnest(ARRAY[{{ terms | join }}], ARRAY[{{ values | join }}]) AS c (term, value)
{%- endmacro %}

{% macro materialized() %}MATERIALIZED {% endmacro %}

{% macro row_tokens(term, list) %}(SELECT {{ term }} AS term, unnest({{ list }}) AS value) AS c{% endmacro %}
