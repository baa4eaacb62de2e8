{# The long shape, where the evidence has an index. Each row `r` joins its own values to the evidence and sums by
   class, so the work goes with the rows that are read, whatever the size of the model. #}
{% from "common/formulas.sql" import token_amount %}
{% from "score/values.sql" import bases, of_class, own_rows %}

{# The JOIN that brings the sums for `values`, a relation `c` that reads the row. #}
{% macro _summed(model, alias, values, amount=none) %}
{# With many classes, adding up by class first spares most of the comparisons, and of the bases. #}
{% set grouped, sums = model.labels | length > 10, {} %}
{% for name, (field, k) in model.columns.items() %}
    {% set sum = "SUM(CASE WHEN c.k = %d THEN c.%s END)" | format(k, field) if grouped else of_class(field, k) %}
    {% do sums.update({name: (sum ~ (" * " ~ amount if amount else "")) | sql}) %}
{% endfor %}
{% set rows %}
{% if grouped %}
FROM (
    SELECT COALESCE(b.k, e.k) AS k
    {%- for field in model.fields | map("sql") %},
        SUM(CASE WHEN b.k <> e.k THEN 0 ELSE e.{{ field }} END
            + COALESCE(e.n * b.{{ field }}{% if field == "evidence" %} + e.shared{% endif %}, 0)) AS {{ field }}
    {%- endfor %}

    FROM (
        SELECT e.term, e.k, SUM(COUNT(e.shared)) OVER alike AS n,
            CASE WHEN e.k = MIN(e.k) OVER alike THEN SUM(SUM(e.shared)) OVER alike END AS shared
            {%- for field in model.fields | map("sql") %}, SUM(e.{{ field }}) AS {{ field }}{% endfor %}

        FROM {{ values }} {{ own_rows(model) }}
        GROUP BY e.term, e.k
        WINDOW alike AS (PARTITION BY e.term)
    ) AS e {{ bases(model) }}
    GROUP BY COALESCE(b.k, e.k)
) AS c
{% else %}
FROM {{ values }} {{ own_rows(model) }}{{ bases(model) }}
{% endif %}
{% endset %}
{{ d.lateral(sums, rows, alias) }}
{% endmacro %}

{# For a key of each term, and for the `list` that `tokens` makes of a document. #}
{% macro sum_cells(model, alias, keys, cells) -%}
{{ _summed(model, alias, d.row_values(keys | list, keys.values() | map(attribute="sql") | list, cells)) }}
{%- endmacro %}
{% macro sum_tokens(model, rows, alias, number, term, list) -%}
{% set power = term.length_power %}
{{ _summed(model, alias, d.row_tokens(number, list), power and token_amount(d.list_length(list), power)) }}
{%- endmacro %}
{% macro tokens(model, rows, term) %}{{ term.tokens(dialect, term.document(rows.features)) }}{% endmacro %}
