{# Returns: the namespace and name of each view in `schema`. A temporary one has no namespace. #}
SHOW VIEWS IN {{ schema }}
