{# Returns: the statement, where one is needed, after which a session either sees all the rows of `table` or fails. #}
