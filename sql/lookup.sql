{# Returns: more of a WITH clause: the weights of all terms, pivoted together to a column for each class.
     sqlnb_lookup     term, value and `columns`, for the terms that are `counted` or `listed`
     sqlnb_constants  one row, with <place>_<field> for each of `slots` and each class
     sqlnb_indexed    one row, with each of `columns` as a list: each `indexed` term's values in order, and then a 0
   Reads:   state, and `weights`, a SELECT of sql/weights.sql for all but the `counted` terms.
   Those are methods/frequency.sql with the steps swapped: the counts that were seen are pivoted, and then smoothed.
   That spares a row for each value and label, most of which have no count. #}
{% from "formulas.sql" import log_of, smoothed, zeros_of %}
{% set ks = range(size) %}
{% macro of_label(alias) %}JOIN sqlnb_labels AS k ON {{ d.same_text("k.label", alias ~ ".label") }}{% endmacro %}
sqlnb_labels AS ({{ labels }}),
{% if weights %}
sqlnb_listed AS (SELECT w.*, k.k FROM ({{ weights }}) AS w {{ of_label("w") }}),
{% endif %}
{% if slots %}
{% set placed %}
    SELECT s.start + w.k AS place, w.weight, w.zeros, w.mean, w.scale
    FROM sqlnb_listed AS w
    JOIN ({{ slots }}) AS s ON s.term = w.term AND s.value IS NOT DISTINCT FROM w.value
{% endset %}
sqlnb_constants AS {{ d.materialized() }}({{ d.pivot(placed, places, constant_fields) }}),
{% endif %}
{% if counted %}
{% set seen %}
    SELECT c.term, c.value, k.k AS place, c.n
    FROM {{ state }} AS c {{ of_label("c") }}
    WHERE c.part = 'count' AND c.term IN ({{ counted | join }})
{% endset %}
sqlnb_counts AS {{ d.materialized() }}({{ d.pivot(seen, size, ["n"], ["term", "value"]) }}),
{% endif %}
{% set parts = [] %}
{% if counted %}
{% set part %}
    SELECT p.term, p.value
    {%- for k in ks %}, {{ log_of("p.p" ~ k) }} * p.weight AS weight{{ k }}{% if "zeros" in fields %}, {{ zeros_of("p.p" ~ k) }} AS zeros{{ k }}{% endif %}{% endfor %}

    FROM (
        SELECT c.term, c.value, t.weight
        {%- for k in ks %}, {{ smoothed("COALESCE(c." ~ d.pivoted(k, "n") ~ ", 0)", "t.n" ~ k, "t.size", "t.alpha") }} AS p{{ k }}{% endfor %}

        FROM sqlnb_counts AS c
        LEFT JOIN (
            SELECT a.*, t.alpha, t.weight
            FROM (
                SELECT c.term, COUNT(*) AS size{% for k in ks %}, COALESCE(SUM(c.{{ d.pivoted(k, "n") }}), 0) AS n{{ k }}{% endfor %}

                FROM sqlnb_counts AS c
                GROUP BY c.term
            ) AS a
            LEFT JOIN {{ state }} AS t ON t.part = 'term' AND t.term = a.term
            {# This cuts nothing, but keeps the planner from taking the weights for larger than the input. #}
            LIMIT {{ counted | length }}
        ) AS t ON t.term = c.term
    ) AS p
{% endset %}
{% do parts.append(part) %}
{% endif %}
{% if listed %}
{% set rows %}
    SELECT w.term, w.value, w.k AS place, w.weight, w.zeros FROM sqlnb_listed AS w WHERE w.term IN ({{ listed | join }}) AND w.value IS NOT NULL
{% endset %}
{% set part %}
    SELECT p.term, p.value{% for k in ks %}{% for field in fields %}, p.{{ d.pivoted(k, field) }} AS {{ field | sql }}{{ k }}{% endfor %}{% endfor %}

    FROM ({{ d.pivot(rows, size, fields, ["term", "value"]) }}) AS p
{% endset %}
{% do parts.append(part) %}
{% endif %}
{% if parts %}
sqlnb_lookup AS {{ d.materialized() }}(
    SELECT w.term, w.value{% for field, k, name in columns %}, w.{{ name }}{% if relative and field == "weight" %} - w.weight0{% endif %} AS {{ name }}{% endfor %}

    FROM ({{ d.union(parts) }}) AS w
),
{% endif %}
{% if indexed %}
{% set padded %}
    SELECT w.* FROM sqlnb_lookup AS w WHERE w.term IN ({{ indexed | join }})
    UNION ALL
    SELECT DISTINCT w.term, NULL{% for _ in columns %}, 0{% endfor %} FROM sqlnb_lookup AS w WHERE w.term IN ({{ indexed | join }})
{% endset %}
sqlnb_indexed AS {{ d.materialized() }}({{ d.sorted_lists(padded, columns | map("last") | list) }}),
{% endif %}
