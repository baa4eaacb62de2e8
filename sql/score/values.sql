{# SELECTs that turn sqlnb_rows into one row for each value: the columns in `carry`, term, value, amount.
   Then the joins that bring such a value `c` its evidence. #}
{% from "common/formulas.sql" import token_amount %}

{# `cells` are triples of a term, a value and an amount. A term may have several. #}
{% macro of_cells(carry, cells) %}
{% set columns = {"number": cells | map("first") | list, "value": cells | map(attribute=1) | list} %}
{% do columns.update(amount=cells | map("last") | list) %}
SELECT {% for name in carry %}c.{{ name }}, {% endfor %}c.number AS term,
    {{ d.as_text("c.value" | sql) }} AS value, c.amount
FROM (
    {{ d.unpivot("sqlnb_rows" | sql, carry | map("each", in_row) | list, range(cells | length) | list, columns) }}
) AS c
{% endmacro %}

{# The barrier keeps a view from measuring a document's length again for each of its tokens. #}
{% macro of_tokens(carry, number, term, tokens, in_view, rows="sqlnb_rows" | sql) %}
{% set amount %}{{ token_amount(d.term_length(term, tokens, in_view), term.length_power) }} AS amount{% endset %}
{% if in_view and term.length_power %}
    {% set rows %}(SELECT r.*, {{ amount }} FROM {{ rows }} AS r{{ d.barrier() }}){% endset %}
    {% set amount = "r.amount" | sql %}
{% endif %}
SELECT {% for name in carry %}t.{{ name }}, {% endfor %}{{ number }} AS term, t.token AS value, t.amount
FROM ({{ d.term_rows(term, rows, carry | map("each", in_row) | list + [amount], tokens, in_view) }}) AS t
{% endmacro %}

{% macro in_row(name) %}r.{{ name }}{% endmacro %}

{# The value's own rows `e`, and beside the one of them that has `shared`, each class's base `b`. #}
{% macro own_rows(model, value="c.value" | sql) %}
{{ d.ordered_join() }} {{ model.relation }} AS e
    ON e.part = 'count' AND e.term = c.term AND {{ d.indexed_text("e.value" | sql, value) }} AND e.evidence IS NOT NULL
{% endmacro %}
{% macro bases(model) %}
LEFT JOIN {{ model.relation }} AS b ON b.part = 'base' AND b.term = CASE WHEN e.shared IS NOT NULL THEN e.term END
{% endmacro %}
{# The class of one row of those joins, and what it adds to that class. Unless they are `based`, there is no `b`.
   A row `e` that sums several values has the base so many `times`. #}
{% macro class_of(based=true) %}{% if based %}COALESCE(b.k, e.k){% else %}e.k{% endif %}{% endmacro %}
{% macro added(field, based=true, times=none) -%}
{% set field = field | sql %}
{% if based -%}
CASE WHEN b.k <> e.k THEN 0 ELSE e.{{ field }} END + COALESCE(
    {%- if times %}{{ times }} * {% endif %}b.{{ field }}{% if field == "evidence" %} + e.shared{% endif %}, 0)
{%- else %}e.{{ field }}{% endif %}
{%- endmacro %}
