{# Lists of labels. #}

{# An aggregate of the strings that are not NULL, in some `order`, with a `separator` between them. With no separator it
   is a list, on an engine that has `lists`. It may be NULL if there are none. #}
{% macro gathered(item, order, separator) -%}
{% if separator %}STRING_AGG({{ item }}, {{ separator | text }} ORDER BY {{ order }})
{%- else %}ARRAY_AGG({{ item }} ORDER BY {{ order }}) FILTER (WHERE {{ item }} IS NOT NULL){% endif %}
{%- endmacro %}

{# The FROM clause of `gathered`, whose rows are called `s`, for an engine whose aggregates take no ORDER BY. #}
{% macro in_order(rows, order) %}{{ rows }}{% endmacro %}

{# A list of strings as a list of a `family`. NULL gives an empty one. #}
{% macro typed_list(list, family) -%}
{% set type %}{{ dialect.type(family) }}[]{% endset %}
COALESCE(CAST({{ list }} AS {{ type }}), CAST(ARRAY[] AS {{ type }}))
{%- endmacro %}

{# The list where a condition holds. Elsewhere NULL or, on an engine whose lists cannot be NULL, an empty one. #}
{% macro list_if(condition, list) %}CASE WHEN {{ condition }} THEN {{ list }} END{% endmacro %}
