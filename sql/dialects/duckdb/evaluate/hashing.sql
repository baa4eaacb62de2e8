{# DuckDB hashes values of any type to a number. #}
{% macro row_hash(xs) %}hash({{ xs | join }}){% endmacro %}
