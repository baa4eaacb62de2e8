{# DuckDB hashes values of any type to a number, so groups are numbered without a sort. #}
{% macro row_hash(xs) %}hash({{ xs | join }}){% endmacro %}
{% macro group_number(xs) %}({{ row_hash(xs) }} >> 1){% endmacro %}
