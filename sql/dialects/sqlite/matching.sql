{% macro trim_spaces(x) %}TRIM({{ x }}, {{ d.invisible(dialect.spaces) }}){% endmacro %}
{% macro trim_zeros(x) %}TRIM({{ x }}, '0'){% endmacro %}
{% macro is_ascii(x) %}({{ x }} NOT GLOB '*[^ -~]*'){% endmacro %}
{% macro is_decimal(x) -%}
{{ x }} GLOB '*[0-9]' AND {{ x }} GLOB '[-0-9.]*' AND {{ x }} NOT GLOB '?*[^0-9.]*' AND {{ x }} NOT GLOB '*.*.*'
{%- endmacro %}

{# LOWER knows only ASCII, and leaves all else as it is. #}
{% macro is_word(x) %}{{ x }} GLOB '[A-z]*[!-~]'{% endmacro %}
{% macro casefold(x) %}LOWER({{ x }}){% endmacro %}

{% macro invisible(text) %}char({{ text | map("each", ord) | join }}){% endmacro %}
