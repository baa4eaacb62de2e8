{# Returns: the `columns` of shuffled.sql's rows, with sqlnb_fold, from 1 to `folds`, and sqlnb_label: one small
   number for each of `labels` in each fold. `stratified` deals each class out in turn, at the cost of a sort.
   Rows that share a number go together, as of their first class. #}
SELECT
    {{ columns | join }}, src.sqlnb_fold,
    {{ d.position_among(label, labels) }} * {{ folds }} + src.sqlnb_fold - 1 AS sqlnb_label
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
