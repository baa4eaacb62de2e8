{# Returns: each row of `source` once for each of its `labels`, and once more for `every_row`: the columns in `used`,
   sqlnb_label, and sqlnb_empty, which is 1 if the row has none. A row whose `cell` is NULL comes once, with no label.
   The GROUP BY queries of count/ then count it as they count classes. The copy for `every_row` also lists them all in
   sqlnb_labels, for the queries that have work to do once a row. #}
WITH sqlnb_lists AS (
{% call(source) scan(source, d.barrier()) %}
    SELECT
        {% for x in used.values() %}{{ x }} AS kept{{ loop.index }}, {% endfor %}
        CASE WHEN {{ cell }} IS NOT NULL THEN {{ d.list_length(labels) }} END AS size,
        {{ d.with_item(labels, every_row | text) }} AS labels
    FROM {{ source }} AS src{{ d.barrier() }}
{% endcall %}
)
{% set is_of_every_row %}t.size IS NOT NULL AND t.token = {{ every_row | text }}{% endset %}
{% set carry = ["r.size" | sql, "r.labels" | sql] %}
{% for _ in used %}{% do carry.append(("r.kept" ~ loop.index) | sql) %}{% endfor %}
SELECT
    {% for name in used %}t.kept{{ loop.index }} AS {{ name | name }}, {% endfor %}
    CASE WHEN t.size IS NOT NULL THEN t.token END AS sqlnb_label, CASE WHEN t.size = 0 THEN 1 END AS sqlnb_empty,
    {{ d.list_if(is_of_every_row, "t.labels" | sql) }} AS sqlnb_labels
FROM ({{ d.explode("sqlnb_lists" | sql, carry, "r.labels" | sql) }}) AS t
