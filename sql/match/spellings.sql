{# Returns: feature, normalised, known: the one known value, if there is just one, that each normalised cell stands for.
            A feature whose strings are normalised by value, as whole numbers are, also has a row for N alone.
   Reads:   counts; `categories`, rows of a term, a feature's number and its axis in the term's values;
            `aliases`, more spellings. Only with `split` are there axes. #}
{% set category %}
CASE WHEN t.axis = 0 THEN c.value ELSE
    {% for _ in special %}REPLACE({% endfor -%}
        NULLIF(SPLIT_PART(REPLACE(c.value, ' | ', ' & '), ' & ', CAST(t.axis AS INTEGER)),
    {{ missing | text }}){% for mark in special | reverse %}, {{ ("\\" ~ mark) | text }}, {{ mark | text }}){% endfor %}

END
{%- endset %}
{% if may_change %}
{# The other words for true and false hold only while the table has no third value. #}
SELECT s.feature, s.normalised, s.known FROM (
{% endif %}
SELECT s.feature, s.normalised, MIN(s.known) AS known
{% if may_change %}
    , MIN(s.truth) AS truth, SUM(MAX(s.counted)) OVER (PARTITION BY s.feature) AS values_counted
{% endif %}
FROM (
{% if categories %}
    {# Each value has a row for its spelling, and a decimal has another for its value. #}
    SELECT
        c.feature,
        CASE WHEN form.by_value = 1 THEN {{ d.as_text(d.number_key("c.digits" | sql)) }}
            WHEN c.all_whole = 1 THEN {{ d.as_text("N" | text) }}
            ELSE {{ d.as_text(d.normalise_known("c.known" | sql, false)) }} END AS normalised,
        CASE WHEN form.by_value = 0 AND c.all_whole = 1 THEN {{ d.as_text("" | text) }} ELSE c.known END AS known,
        CASE WHEN form.by_value = c.all_whole THEN 1 ELSE 0 END AS counted, 0 AS truth
    FROM (
        SELECT c.*, MIN({{ d.whole_or_zero("c.digits" | sql) }}) OVER (PARTITION BY c.feature) AS all_whole
        FROM (
            {% set known = category if split else "c.value" | sql %}
            SELECT {% if split %}DISTINCT {% endif %}t.feature, {{ known }} AS known,
                {{ d.known_decimal(known) }} AS digits
            FROM {{ counts }} AS c
            JOIN ({{ categories }}) AS t ON t.term = c.term
            WHERE c.part = 'count'
            {% if not split %}
            GROUP BY t.feature, c.value
            {% endif %}
        ) AS c
        WHERE c.known IS NOT NULL
    ) AS c
    CROSS JOIN (SELECT 0 AS by_value UNION ALL SELECT 1) AS form
    WHERE form.by_value = 0 OR c.digits IS NOT NULL
{% endif %}
{% if aliases %}
    {% if categories %}UNION ALL {% endif %}SELECT a.feature, a.normalised, a.known, 0 AS counted, a.truth
    FROM ({{ aliases }}) AS a
{% endif %}
) AS s
GROUP BY s.feature, s.normalised
HAVING MIN(s.known) = MAX(s.known)
{% if may_change %}
) AS s
WHERE s.truth = 0 OR s.values_counted <= 2
{% endif %}
