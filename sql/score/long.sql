{# The long shape: join a row's values to the evidence, and sum by class.
   Its work goes with the rows to score, whatever the size of the model. #}

{# The evidence for the values `c`: a value's own rows `e`, and beside the one that all classes share, each base `b`. #}
{% macro matches(values, model, value="c.value" | sql) -%}
{{ own_rows(values, model, value) }}{{ bases(model) }}
{%- endmacro %}
{% macro own_rows(values, model, value="c.value" | sql) %}
FROM {{ values }}
{{ d.ordered_join() }} {{ model }} AS e
    ON e.part = 'evidence' AND e.term = c.term AND {{ d.indexed_text("e.value" | sql, value) }}
{% endmacro %}
{% macro bases(model) %}
LEFT JOIN {{ model }} AS b ON b.part = 'base' AND b.term = CASE WHEN e.k < 0 THEN e.term END
{% endmacro %}

{% macro added(field) %}e.{{ field | sql }} + COALESCE(b.{{ field | sql }}, 0){% endmacro %}

{# The JOIN that brings each row `r` its sums, a column for each class. `values` is a relation `c` that reads `r`. #}
{% macro within_row(values, model, fields, classes, alias) %}
{% set sums = {} %}
{# With many classes, adding up by class first spares most of the comparisons, and of the bases. #}
{% set grouped = classes > 10 and dialect.correlated_subqueries %}
{% for field in fields %}
    {% for k in range(classes) %}
        {% set sum -%}
        {% if grouped %}SUM(CASE WHEN c.k = {{ k }} THEN c.{{ field | sql }} END)
        {%- else %}SUM(CASE WHEN COALESCE(b.k, e.k) = {{ k }} THEN {{ added(field) }} END){% endif %}
        {%- endset %}
        {% do sums.update({(field ~ k) | sql: sum}) %}
    {% endfor %}
{% endfor %}
{% set by_class %}
FROM (
    SELECT COALESCE(b.k, e.k) AS k
    {%- for field in fields %},
        SUM(e.{{ field | sql }} + COALESCE(e.n * b.{{ field | sql }}, 0)) AS {{ field | sql }}{% endfor %}

    FROM (
        SELECT e.term, e.k, COUNT(*) AS n
            {%- for field in fields %}, SUM(e.{{ field | sql }}) AS {{ field | sql }}{% endfor %}

        {{ own_rows(values, model) }}
        GROUP BY e.term, e.k
    ) AS e
    {{ bases(model) }}
    GROUP BY COALESCE(b.k, e.k)
) AS c
{% endset %}
{{ d.lateral(sums, by_class if grouped else matches(values, model), alias) }}
{% endmacro %}

{# The same for all rows at once. `values` is a relation `c` that also has each row's number. #}
{% macro by_row_number(values, model, fields, classes, alias) %}
{% set rows %}
SELECT c.row_id, COALESCE(b.k, e.k) AS k
    {%- for field in fields %}, {{ added(field) }} AS {{ field | sql }}{% endfor %}

{{ matches(values, model) }}
{% endset %}
LEFT JOIN ({{ d.pivot(rows, ["row_id"], range(classes), fields) }}) AS {{ alias }}
    ON {{ alias }}.row_id = r.row_id
{% endmacro %}
