SELECT {{ d.fail(refusal) }}
FROM pg_catalog.pg_class AS c
WHERE c.oid = to_regclass({{ dialect.table(view) | text }}) AND NOT pg_has_role(c.relowner, 'USAGE')
