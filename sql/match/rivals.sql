{# Returns: term, value. Without a term, the known values of `terms` that are normalised to one of `spellings`, or that
            may have it as an alias. With a term, one of its values that is no whole number, if it has any. #}
{% set known %}{{ state }} AS e WHERE e.part = 'evidence' AND e.k < 0{% endset %}
{% set value = "e.value" | sql %}
SELECT {{ d.null(Family.INTEGER) }} AS term, e.value
FROM (
    SELECT e.value
    FROM {{ known }} AND e.term IN ({{ terms | join }}) AND (
        NOT {{ d.is_ascii(value) }} OR {{ d.is_listed(d.as_text(d.normalise_known(value, true)), spellings) }}
    )
    LIMIT {{ limit }}
) AS e
{% for term in terms %}
UNION ALL
SELECT e.term, e.value
FROM (
    SELECT e.term, e.value
    FROM {{ known }} AND e.term = {{ term }} AND {{ d.whole_or_zero(d.known_decimal(value)) }} = 0
    LIMIT 1
) AS e
{% endfor %}
