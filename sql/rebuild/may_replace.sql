{# Returns: the statement, where one is needed, that changes nothing but fails unless this user may replace `view`. #}
