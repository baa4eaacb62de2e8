{# Returns: the database, name and definition of each view that may read `state`, if this user may see that. #}
SELECT table_schema, table_name, view_definition
FROM information_schema.views
WHERE table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')
    AND view_definition LIKE '%) `{{ mark | sql }}`'
