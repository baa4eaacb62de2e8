{# Returns: the catalog, schema, name and definition of each view in its own catalog that may read `state`. #}
SELECT table_catalog, table_schema, table_name, view_definition
FROM {{ state.schema[0] | name }}.information_schema.views
WHERE view_definition LIKE '%sqlnb:recipe:%'
