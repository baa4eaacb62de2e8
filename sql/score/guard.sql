{# Returns: a condition that holds while the model is the one that a statement was written for, and raises otherwise:
   its row `key` has the `expected` value, and its classes are exactly `labels`. #}
(
    SELECT CASE WHEN
        COUNT(*) = {{ labels | length + 1 }}
        AND COUNT(*) = COUNT(
            CASE WHEN s.value = {{ expected | text }} OR s.label IN ({{ labels | map("text") | join }}) THEN 1 END
        )
    THEN 1 ELSE {{ d.fail(message) }} END
    FROM {{ state }} AS s
    WHERE s.part IN ('class', 'model') AND (s.part = 'class' OR s.feature = {{ key | text }})
) = 1
