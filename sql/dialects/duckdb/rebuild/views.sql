{# Returns: the qualifiers, name and definition of each view that may read `state`. #}
SELECT database_name, schema_name, view_name, sql
FROM duckdb_views()
WHERE NOT internal AND {{ own.view_mark() }} = {{ mark | text }}
