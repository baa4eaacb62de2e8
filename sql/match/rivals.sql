{# Returns: the known values of `terms` that are normalised to one of `spellings`, or that may have it as an alias. #}
SELECT e.value
FROM {{ state }} AS e
WHERE e.part = 'evidence' AND e.k < 0 AND e.term IN ({{ terms | join }}) AND (
    NOT {{ d.is_ascii("e.value" | sql) }} OR {{ d.is_listed(d.as_text(d.normalise_known("e.value" | sql)), spellings) }}
)
LIMIT {{ limit }}
