{# Returns: one row if any row meets the condition. #}
SELECT 1 FROM {{ relation }} AS src WHERE {{ condition }} LIMIT 1
