{# Only an administrator can name another user as a view's definer. #}
SELECT 1
FROM information_schema.views
WHERE table_schema = {{ dialect.string(view.schema[0]) }} AND table_name = {{ dialect.string(view.name) }}
    AND CAST(definer AS BINARY) = CAST(CURRENT_USER() AS BINARY)
