{# Returns: the `counts` that have no value, with `k`, the number of their class. They are the classes' own rows, the
   gaussians' and the documents of a Bernoulli term. If the counts come `with_settings`, those are passed on too.
   Classes count from 0, by code point or, if the labels are `numeric`, by value.
   Two long numbers may round to one double, and then their digits decide. A count of all rows has the number -1. #}
{% set every_row = target_kind.every_row %}
{% set label %}{% if every_row %}NULLIF(c.label, {{ every_row | text }}){% else %}c.label{% endif %}{% endset %}
{% set negative %}c.label LIKE '-%'{% endset %}
{% set counted %}c.part IN ({{ dialect.texts(schema.COUNTED) }}) AND c.value IS NULL{% endset %}
{% set numbered %}{{ label }} IS NOT NULL{% if with_settings is defined %} AND {{ counted }}{% endif %}{% endset %}
{% set rank -%}
    DENSE_RANK() OVER (
        PARTITION BY {{ numbered }}
        ORDER BY
{% if numeric %}
            {{ d.as_double(label) }} ASC,
            CASE WHEN {{ negative }} THEN -1 ELSE 1 END * {{ d.find("." | text, d.concat([label, "." | text])) }} ASC,
            CASE WHEN {{ negative }} THEN c.label END DESC,
{% endif %}
            c.label ASC, {{ d.text_key(label) }} ASC
    )
{%- endset %}
SELECT
    c.part, c.term, c.value, c.label, c.n, c.mean, c.m2, c.peak,
{% if with_settings is defined %}
    c.feature, c.kind, c.alpha, c.weight, c.min_count,
{% endif %}
    CASE WHEN {{ numbered }} THEN {{ d.as_integer(rank) }} - 1
        {%- if every_row %} WHEN c.label = {{ every_row | text }} THEN -1{% endif %} END AS k
FROM {{ counts }} AS c
WHERE {{ counted }}{% if with_settings is defined %} OR c.part IN ({{ dialect.texts(schema.SMOOTHED_BY) }}){% endif %}

