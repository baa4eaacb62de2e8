{# Returns: the statement, where one is needed, that keeps `key` unique in a new `table` of scored rows. #}
