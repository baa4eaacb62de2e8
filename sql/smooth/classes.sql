{# Returns: the `counts` that have no value, with `k`, the number of their class. They are the classes' own rows, the
   gaussians' and the documents of a Bernoulli term.
   Classes count from 0, by code point or, if the labels are `numeric`, by value.
   Two long numbers may round to one double, and then their digits decide. #}
{% set label = "c.label" | sql %}
{% set negative %}c.label LIKE '-%'{% endset %}
SELECT
    c.part, c.term, c.value, c.label, c.n, c.mean, c.m2, c.peak,
    CASE WHEN c.label IS NOT NULL THEN DENSE_RANK() OVER (
        PARTITION BY c.label IS NULL
        ORDER BY
{% if numeric %}
            {{ d.as_double(label) }} ASC,
            CASE WHEN {{ negative }} THEN -1 ELSE 1 END * {{ d.find("." | text, d.concat([label, "." | text])) }} ASC,
            CASE WHEN {{ negative }} THEN c.label END DESC,
{% endif %}
            c.label ASC, {{ d.text_key(label) }} ASC
    ) - 1 END AS k
FROM {{ counts }} AS c
WHERE c.part IN ('class', 'count', 'skipped', 'shortfall') AND c.value IS NULL
