{# The normalised spellings that are no column of a count. sqlnb/method/matching.py has the same rule in Python.
   Reads: the model's `table` if it has the rows of smooth/values.sql by now, and else its `counts`. #}

{# Returns: term, value, normalised, for each value of the terms in `matched`. #}
{% macro _of_terms() -%}
{% if table is defined %}
SELECT c.term, c.value, c.normalised FROM {{ table }} AS c WHERE c.part = 'count' AND c.normalised IS NOT NULL
{% else %}
SELECT c.term, c.value, {{ d.as_text(d.normalise_known("c.value" | sql, true)) }} AS normalised
FROM (
    SELECT DISTINCT c.term, c.value FROM {{ counts }} AS c
    WHERE c.part = 'count' AND c.n > 0 AND c.term IN ({{ (matched or [0]) | join }})
) AS c
{% endif %}
{%- endmacro %}

{# Returns: term, value, normalised: the categories of features that only combinations read.
   `axes` has the rows term, axis (its place among that term's parts) and feature (the number of its spellings). #}
{% macro of_axes() %}
{% set parts %}REPLACE(c.value, ' | ', ' & '){% endset %}
SELECT c.term, c.value, {{ d.as_text(d.normalise_known("c.value" | sql, true)) }} AS normalised
FROM (
    SELECT c.term, {% for _ in special %}REPLACE({% endfor %}c.value
        {%- for mark in special | reverse %}, {{ ("\\" ~ mark) | text }}, {{ mark | text }}){% endfor %} AS value
    FROM (
        SELECT DISTINCT a.feature AS term, {{ d.as_text(d.split_part(parts, " & " | text, "a.axis" | sql)) }} AS value
        FROM ({{ axes }}) AS a
        JOIN {{ table if table is defined else counts }} AS c ON c.part = 'count' AND c.term = a.term
            AND {% if table is defined %}c.shared IS NOT NULL{% else %}c.n > 0{% endif %}

    ) AS c
    WHERE c.value <> {{ missing | text }}
) AS c
{% endmacro %}

{% macro _known() -%}
(
{{ _of_terms() }}
    {% if axes %}UNION ALL SELECT * FROM sqlnb_axes{% endif %}

)
{%- endmacro %}
{% macro _is_number() %}SUBSTR(c.normalised, 1, 1) = 'N'{% endmacro %}

{# Returns: term, whole, truths: whether a feature's values are all whole numbers, and whether they are one pair of
   words for true and false. Half a pair will do if it is of the `whole_words`. #}
{% macro features() %}
SELECT
    c.term, MIN(c.whole) AS whole,
    CASE WHEN MIN(c.pair) = MAX(c.pair) AND (
        MIN(c.word) < MAX(c.word) OR MIN(c.pair) IN ({{ whole_words | join }})
    ) THEN 1 ELSE 0 END AS truths
FROM (
    SELECT c.*, 2 * {{ d.floor("c.word / 2e0" | sql) }} AS pair
    FROM (
        SELECT
            c.term, CASE WHEN {{ _is_number() }} AND c.normalised LIKE '%.' THEN 1 ELSE 0 END AS whole,
            CASE c.normalised{% for word, i in words.items() %} WHEN {{ word | text }} THEN {{ i }}{% endfor %}

            ELSE 0 END AS word
        FROM {{ _known() }} AS c
    ) AS c
) AS c
GROUP BY c.term
{% endmacro %}

{# Returns: term, value, normalised. It reads sqlnb_axes and sqlnb_features, which are the two above. #}
{% macro spellings() %}
{# N by itself says that a feature's strings are normalised by value. #}
SELECT f.term, {{ d.as_text("" | text) }} AS value, {{ d.as_text("N" | text) }} AS normalised
FROM sqlnb_features AS f
WHERE f.whole = 1 OR f.truths = 1
UNION ALL
{# Where they are not, a decimal is also matched as it is written. #}
SELECT c.term, c.value, {{ d.as_text(d.trim_spaces("c.value" | sql)) }} AS normalised
FROM {{ _known() }} AS c
WHERE {{ _is_number() }} AND c.term IN (SELECT f.term FROM sqlnb_features AS f WHERE f.whole = 0)
UNION ALL
SELECT c.term, c.value, w.other
FROM sqlnb_features AS f
JOIN {{ _known() }} AS c ON c.term = f.term
JOIN ({{ synonyms }}) AS w ON w.word = c.normalised
WHERE f.truths = 1
{% if axes %}
UNION ALL
SELECT * FROM sqlnb_axes
{% endif %}
{% endmacro %}
