{# MariaDB, where it differs from MySQL. #}

{% macro md5(x) %}MD5({{ x }}){% endmacro %}
{% macro shortest(x) %}{{ d.as_text(x) }}{% endmacro %}

{# Undoes whatever default_regex_flags a reader has set. #}
{% macro regex(pattern) %}{{ ("(?-Umsx)" ~ pattern) | text }}{% endmacro %}
