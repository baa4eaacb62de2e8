{% macro trim_spaces(x) %}trim({{ x }}, {{ dialect.spaces | text }}){% endmacro %}
{% macro is_ascii(x) %}(strlen({{ x }}) = length({{ x }})){% endmacro %}
{% macro fold_case(x) -%}
{{ d.even_letters(("lower(nfc_normalize(" ~ x ~ "))") | sql) }}
{%- endmacro %}

{# A cast to an enum looks the string up by hash, and only once for each entry of a stored dictionary. #}
{% macro position_among(x, values) -%}
{% if "\0" in values | map("sql") | join %}(list_position([{{ values | map("text") | join }}], {{ x }}) - 1)
{%- else %}CAST(enum_code(TRY_CAST({{ x }} AS ENUM({{ values | map("text") | join }}))) AS INTEGER){% endif %}
{%- endmacro %}
{% macro position_in_enum(x) %}CAST(enum_code({{ x }}) AS INTEGER){% endmacro %}
{% macro position_in_range(x, first, size) -%}
CASE WHEN {{ x }} BETWEEN {{ first }} AND {{ first + size - 1 }}
    THEN CAST({% if first %}CAST({{ x }} AS BIGINT) - ({{ first }}){% else %}{{ x }}{% endif %} AS INTEGER) END
{%- endmacro %}

{% macro is_among(x, values) %}{{ d.position_among(x, values) }} IS NOT NULL{% endmacro %}
{% macro translate(x, mapping) -%}
{{ dialect.array(mapping.values() | list, Family.TEXT) }}[{{ d.position_among(x, mapping | list) }} + 1]
{%- endmacro %}
{% macro pick(position, numbers) -%}
CAST({{ dialect.array(numbers, Family.INTEGER) }}[{{ position }} + 1] AS INTEGER)
{%- endmacro %}

{# A correlated subquery holds all the rows in memory. A map does not, but is searched item by item. #}
{% macro known_spelling(spellings, x, folded, indexed, small) -%}
{% if small %}
CASE WHEN {{ x }} NOT IN (SELECT s.known FROM {{ spellings }})
    THEN (SELECT map(list(s.value), list(s.known)) FROM {{ spellings }})[{{ folded }}] END
{%- else %}
(SELECT MAX(s.known) FROM {{ spellings }} AND s.value = {{ folded }})
{%- endif %}
{%- endmacro %}
