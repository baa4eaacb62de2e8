{# Returns: the input's rows with sqlnb_fold, from 1 to `folds`, and sqlnb_label: the fold in three digits, then the label.
   Rows are numbered by `position` or, where they have no lasting order, by a hash of their `contents`. That number
   is scrambled, so that neither a sorted table nor repeated rows shape the folds.
   `stratified` deals each class out in turn, at the cost of a sort. #}
{% set prime = 2147483647 %}
{% set order %}
{% if not position %}
{% set batches = [] %}
{% for some in contents | batch(50) %}
    {% set pieces = [] %}
    {% for x in some %}{% set piece %}COALESCE({{ d.as_text(x) }}, '~'){% endset %}{% do pieces.extend([piece, "|" | text]) %}{% endfor %}
    {% do batches.append(d.md5(d.concat(pieces))) %}
{% endfor %}
ROW_NUMBER() OVER (ORDER BY {{ batches | join }})
{%- else %}
{{ position }}
{%- endif %}
{% endset %}
{% set scrambled %}src.sqlnb_place * src.sqlnb_place % {{ prime }} * src.sqlnb_place % {{ prime }}{% endset %}
{% set digits = d.as_text("(1000 + src.sqlnb_fold)" | sql) %}
SELECT src.*, {{ d.as_text(d.concat(["SUBSTR(" | sql ~ digits ~ ", 2)" | sql, "src.sqlnb_class" | sql])) }} AS sqlnb_label
FROM (
    SELECT src.*, 1 + ({% if stratified %}ROW_NUMBER() OVER (ORDER BY src.sqlnb_class, {{ scrambled }}, src.sqlnb_place){% else %}{{ scrambled }}{% endif %}) % {{ folds }} AS sqlnb_fold
    FROM (
        SELECT src.*, {{ label }} AS sqlnb_class, ({{ d.as_integer(order) }} % {{ prime }} * 1103515245 + 12345) % {{ prime }} AS sqlnb_place
        FROM {{ source }} AS src{{ d.fence() }}
    ) AS src{{ d.fence() }}
) AS src
