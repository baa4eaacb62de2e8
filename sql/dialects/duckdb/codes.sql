{# Expressions that give a cell `x` the code of its category. None is ever NULL.
   On a stored column, DuckDB works out a chain of functions once for each entry of its dictionary, and not for each
   row. Arithmetic, CASE and COALESCE end the chain. LEAST and GREATEST do not, and they pass over a NULL. #}

{# From 1, and 0 for any other. A list is searched item by item, and is quick to plan. A map is searched three times
   as fast. #}
{% macro in_list(x, values) -%}
greatest(list_position({{ dialect.array(values, Family.TEXT) }}, {{ x }}), 0)
{%- endmacro %}
{% macro in_map(x, values) -%}
greatest(map({{ dialect.array(values, Family.TEXT) }}, range(1, {{ values | length + 1 }})::INTEGER[])[{{ x }}], 0)
{%- endmacro %}

{# From 0, and the next number for any other. A cast hashes, but for each string that the enum lacks it words an
   error that lists the whole enum. #}
{% macro of_enum(x, size) %}least(CAST(enum_code({{ x }}) AS INTEGER), {{ size }}){% endmacro %}
{% macro by_cast(x, values) -%}
{% set cast %}TRY_CAST({{ x }} AS ENUM({{ dialect.texts(values) }})){% endset %}
{{ of_enum(cast, values | length) }}
{%- endmacro %}
{% macro in_range(x, low, high) -%}
CASE WHEN {{ x }} BETWEEN {{ low }} AND {{ high }}
    THEN CAST({% if low %}CAST({{ x }} AS BIGINT) - ({{ low }}){% else %}{{ x }}{% endif %} AS INTEGER)
    ELSE {{ high - low + 1 }} END
{%- endmacro %}

{# The `exact` code, unless that is `other` and the cell can be `respelled`. Where all the rows of a vector take one
   branch, CASE copies nothing, while COALESCE copies every code. #}
{% macro or_respelled(x, exact, respelled, other) -%}
{% set code = shared(exact) %}
CASE WHEN {{ code }} <> {{ other }} THEN {{ code }}
    ELSE COALESCE(CASE WHEN {{ x }} IS NOT NULL THEN {{ respelled }} END, {{ other }}) END
{%- endmacro %}
