{# One value that is equal only where all of `xs` are. A tuple of any types prints, with its NULLs. #}
{% macro row_hash(xs) %}sipHash128(toString(tuple({{ xs | join }}))){% endmacro %}
