{# Returns: the `columns` of shuffled.sql's rows, with sqlnb_fold, from 1 to `folds`, and sqlnb_label: the fold in
   three digits, then the label. `stratified` deals each class out in turn, at the cost of a sort. Rows that share
   a number go together, as of their first class. #}
{% set digits %}SUBSTR({{ d.as_text("(1000 + src.sqlnb_fold)" | sql) }}, 2){% endset %}
SELECT {{ columns | join }}, src.sqlnb_fold, {{ d.as_text(d.concat([digits, label])) }} AS sqlnb_label
FROM (
{% if stratified %}
    SELECT src.*, 1 + DENSE_RANK() OVER (ORDER BY src.sqlnb_class, src.sqlnb_number) % {{ folds }} AS sqlnb_fold
    FROM (
        SELECT src.*, MIN({{ label }}) OVER (PARTITION BY src.sqlnb_number) AS sqlnb_class
        FROM ({{ shuffled }}) AS src
    ) AS src
{%- else %}
    SELECT src.*, 1 + src.sqlnb_number % {{ folds }} AS sqlnb_fold
    FROM ({{ shuffled }}) AS src
{%- endif %}{{ d.barrier() }}
) AS src
