{# Returns: the keys of all the objects in a file and the JSON type of each, as one JSON value. #}
SELECT json_group_structure(json)
FROM read_json_objects(
    {{ path }}, format = {{ layout | text }}, compression = 'uncompressed', hive_partitioning = false
)
