{# Expressions that place a row in a bin, a category or a combination of them. #}

{# The result for the bin of `x`, by binary search. `present` is NULL where `x` is missing. #}
{% macro bin(present, x, cuts, results, missing) -%}
CASE WHEN {{ present }} IS NULL THEN {{ missing }} ELSE {{ _search(x, cuts, results) }} END
{%- endmacro %}

{# The same for an `x` that is costly to work out, or long to write. #}
{% macro bin_once(x, cuts, results, missing) -%}
CASE {{ d.bucket(x, cuts) }}{% for result in results %} WHEN {{ loop.index0 }} THEN {{ result }}{% endfor %}
    ELSE {{ missing }} END
{%- endmacro %}

{% macro _search(x, cuts, results) -%}
{% set half = (cuts | length) // 2 %}
{% if cuts -%}
CASE WHEN {{ x }} < {{ cuts[half] | double }} THEN {{ _search(x, cuts[:half], results[:half + 1]) }}
    ELSE {{ _search(x, cuts[half + 1:], results[half + 1:]) }} END
{%- else -%}
{{ results[0] }}
{%- endif %}
{%- endmacro %}

{% macro named(code, names) -%}
CASE {{ code }}{% for name in names %} WHEN {{ loop.index0 }} THEN {{ name | text }}{% endfor %} END
{%- endmacro %}

{# A category's name within a combination, with a backslash before anything `special`. #}
{% macro category(text, special, missing) -%}
COALESCE({% for _ in special %}REPLACE({% endfor %}{{ text }}
    {%- for mark in special %}, {{ mark | text }}, {{ ("\\" ~ mark) | text }}){% endfor %}, {{ missing | text }})
{%- endmacro %}

{# A cell's number among the `codes`. If `missing` cells have one of their own, it is the last. #}
{% macro category_code(codes, missing) -%}
{% set code -%}
CASE WHEN {{ codes.cell }} IS NULL THEN {{ codes.numbers | length + 1 }} ELSE {{ codes.sql }} END
{%- endset %}
{{ d.compiled_apart(code if missing else codes.sql) }}
{%- endmacro %}

{# Whether the cells that are blank, and the features that are not given, cost `enough` between them. #}
{% macro partial(blanks, absences, enough) -%}
{% set costs = [0] %}
{% for cell, cost in blanks %}
    {% set x %}CASE WHEN {{ cell }} IS NULL THEN {{ cost }} ELSE 0 END{% endset %}
    {% do costs.append(x) %}
{% endfor %}
{% for given, cost in absences %}
    {% set x %}CASE WHEN {{ given }} THEN 0 ELSE {{ cost }} END{% endset %}
    {% do costs.append(x) %}
{% endfor %}
({{ costs | join(" + ") }} >= {{ enough }})
{%- endmacro %}
