{# Expressions that place a row in a bin, a category or a combination of them. #}

{# The result for the bin of `x`, by binary search. `present` is NULL where `x` is missing. #}
{% macro bin(present, x, cuts, results, missing) -%}
CASE WHEN {{ present }} IS NULL THEN {{ missing }} ELSE {{ _search(x, cuts, results) }} END
{%- endmacro %}

{% macro _search(x, cuts, results) -%}
{% set half = (cuts | length) // 2 %}
{% if cuts -%}
CASE WHEN {{ x }} < {{ cuts[half] | double }} THEN {{ _search(x, cuts[:half], results[:half + 1]) }} ELSE {{ _search(x, cuts[half + 1:], results[half + 1:]) }} END
{%- else -%}
{{ results[0] }}
{%- endif %}
{%- endmacro %}

{% macro named(code, names) -%}
CASE {{ code }}{% for name in names %} WHEN {{ loop.index0 }} THEN {{ name | text }}{% endfor %} END
{%- endmacro %}

{# A category's name within a combination, with a backslash before anything `special`. #}
{% macro category(text, special, missing) -%}
COALESCE({% for _ in special %}REPLACE({% endfor %}{{ text }}{% for mark in special %}, {{ mark | text }}, {{ ("\\" ~ mark) | text }}){% endfor %}, {{ missing | text }})
{%- endmacro %}

{# 0 for a missing category, 2 and up for those `listed`, and 1 for any other. #}
{% macro category_code(text, listed) -%}
CASE WHEN {{ text }} IS NULL THEN 0{% for one in listed %} WHEN {{ text }} = {{ one | text }} THEN {{ loop.index + 1 }}{% endfor %} ELSE 1 END
{%- endmacro %}

{% macro or_empty(text) %}COALESCE({{ text }}, ''){% endmacro %}

{# Several axes' codes as one integer. #}
{% macro code(parts) %}{% for x, stride in parts %}{{ between(loop, " + ") }}{{ x }} * {{ stride }}{% endfor %}{% endmacro %}

{# The JOIN that brings each row the weights for its `keys`. #}
{% macro join(relation, alias, keys) -%}
{% set texts = [] %}{% for name, key in keys.items() if key[1] == Family.TEXT %}{% do texts.append(name) %}{% endfor %}
LEFT JOIN {{ d.keyed("(" ~ relation ~ ")", texts) }} AS {{ alias }} ON
{%- for name, (x, family) in keys.items() %}{{ between(loop, " AND") }}
{%- set column %}{{ alias }}.{{ name | sql }}{% endset %}
 {% if family == Family.TEXT %} {{ d.same_text(column, x) }}{% else %} {{ column }} = {{ x }}{% endif %}
{%- endfor %}
{%- endmacro %}
