{# Returns: the rows of evaluate/predictions.sql, with the `prediction` in the target's own form, and
     labels, predicted  the row's own labels and those that it is given, as lists
     is_right           1 if they are the same
     given_from         the probability of the label that it would be given at any threshold, if there is one #}
{% from "multilabel/reading.sql" import labels as labels_in %}
{% set predicted = labels_in("src.prediction" | sql if is_list else d.as_text("src.prediction" | sql), is_list, {}) %}
{% set chances = [] %}{% for name in proba if name %}{% do chances.append(dialect.name("src", name)) %}{% endfor %}
WITH sqlnb_predicted AS (
{{ prediction }}
),
sqlnb_listed AS (
{% call(source) scan("sqlnb_predicted" | sql, d.barrier()) %}
    SELECT
        {{ fold }} AS fold, {{ ("src.block" if blocks else "0") | sql }} AS block, src.actual, src.w, src.labels,
        src.prediction, src.probability, {{ predicted }} AS predicted,
        {{ d.greatest(chances) if never_empty else d.null(Family.FLOAT) }} AS given_from
    {% for name in proba %}
        , {% if name is none %}{{ 0 | double }}{% else %}src.{{ name | name }}{% endif %} AS p{{ loop.index0 }}
    {% endfor %}
    {% for _ in columns %}
        , src.kept{{ loop.index0 }}
    {% endfor %}
    FROM {{ source }} AS src{{ d.barrier() }}
{% endcall %}
)
SELECT
    r.*,
    CASE WHEN {{ d.list_length("r.labels" | sql) }} <> {{ d.list_length("r.predicted" | sql) }} THEN 0
        WHEN {{ d.list_length("r.labels" | sql) }} = 0 THEN 1
        WHEN {{ d.bag("r.labels" | sql, ()) }} = {{ d.bag("r.predicted" | sql, ()) }} THEN 1 ELSE 0 END AS is_right
FROM sqlnb_listed AS r
