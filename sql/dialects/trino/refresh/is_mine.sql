{# Trino does not say who owns a view. #}
