{# A view can be given only to a role that its owner could act as. A superuser can act as any. #}
SELECT 1
FROM pg_catalog.pg_class AS c
WHERE c.oid = to_regclass({{ dialect.table(view) | text }}) AND pg_has_role(c.relowner, current_user, 'MEMBER')
