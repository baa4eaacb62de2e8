{# Returns: a row if a subscription fills the `table`, which is a quoted name. #}
SELECT 1 FROM pg_catalog.pg_subscription_rel AS r JOIN pg_catalog.pg_subscription AS s ON s.oid = r.srsubid
WHERE r.srrelid = to_regclass({{ table | text }}) AND s.subenabled
