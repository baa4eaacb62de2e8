{# Each row `r` joins its own values to the evidence, so the work goes with the rows that are read, whatever the size of
   the model. These macros give the parts of a ClassRows, of sqlnb/method/scoring/within_row.py. #}
{% from "common/formulas.sql" import token_amount %}
{% from "score/values.sql" import added, bases, own_rows %}

{% macro of_cells(model, keys, cells) -%}
{{ d.row_values(keys | list, keys.values() | map(attribute="sql") | list, cells) }}
{{ own_rows(model) }}{{ bases(model) }}
{%- endmacro %}

{% macro tokens(model, rows, term) %}{{ term.tokens(dialect, term.document(rows.features)) }}{% endmacro %}

{# The joins that give the rows of evidence for each token of a list. #}
{% macro each_token(model, number, term, list) -%}
{{ d.row_tokens(number, list) }} {{ own_rows(model) }}{% if model.has_bases(term) %}{{ bases(model) }}{% endif %}
{%- endmacro %}

{# The tokens are summed by class first, so that the bases are read once for all the `n` known ones. #}
{% macro of_tokens(model, number, term, list) -%}
(
    SELECT e.k{% for field in model.fields | map("sql") %}, SUM(e.{{ field }}) AS {{ field }}{% endfor %}
{% if model.has_bases(term) %},
        {{ number }} AS term, SUM(COUNT(e.shared)) OVER () AS n,
        CASE WHEN e.k = MIN(e.k) OVER () THEN SUM(SUM(e.shared)) OVER () END AS shared
{% endif %}

    FROM {{ d.row_tokens(number, list) }} {{ own_rows(model) }}
    GROUP BY e.k
) AS e{% if model.has_bases(term) %} {{ bases(model) }}{% endif %}
{%- endmacro %}
{% macro added_by_tokens(field, based) %}{{ added(field, based, times="e.n" | sql) }}{% endmacro %}
{% macro token_factor(model, number, term, list) -%}
{{ token_amount(d.list_length(list), term.length_power) }}
{%- endmacro %}

{# A SELECT of `k` and the fields, for each of the rows that were `found`. #}
{% macro listed(model, found) -%}
SELECT {{ found.k }} AS k, {{ found.label or d.null(Family.TEXT) }} AS label
{%- for field, x in found.adds.items() %},
    ({{ x }}){% if found.factor %} * {{ found.factor }}{% endif %} AS {{ field | sql }}
{%- endfor %}

FROM {{ found.rows }}
{%- endmacro %}

{# The JOIN that brings the row their sums, with a column for each class.
   With many classes, adding up by class first spares most of the comparisons. #}
{% macro in_columns(model, found, alias) %}
{% set sums = {} %}
{% for name, (field, k) in model.columns.items() %}
    {% do sums.update({name: "SUM(CASE WHEN s.k = %d THEN s.%s END)" | format(k, field) | sql}) %}
{% endfor %}
{% set rows %}
{% if model.labels | length > 10 %}
FROM (
    SELECT s.k{% for field in model.fields | map("sql") %}, SUM(s.{{ field }}) AS {{ field }}{% endfor %}

    FROM ({{ listed(model, found) }}) AS s
    GROUP BY s.k
) AS s
{% else %}
FROM ({{ listed(model, found) }}) AS s
{% endif %}
{% endset %}
{{ d.lateral(sums, rows, alias) }}
{% endmacro %}
