{# Returns: a query's syntax tree as JSON. One that cannot be parsed gives its error in place of the tree. #}
SELECT json_serialize_sql({{ query | text }})
