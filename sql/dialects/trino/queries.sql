{% macro materialized() %}{% endmacro %}

{# A function takes at most 127 arguments, and ARRAY[] twice as many. #}
{% macro _in_parts(function, xs) -%}
{% if xs | length > 1 %}{{ function | sql }}{% endif %}(
{%- if xs | length > 100 %}
{%- for some in xs | batch(100) %}{{ between(loop, ", ") }}{{ _in_parts(function, some) }}{% endfor %}
{%- else %}{{ xs | join }}{% endif %})
{%- endmacro %}
{% macro greatest(xs) %}{{ _in_parts("GREATEST", xs) }}{% endmacro %}
{% macro least(xs) %}{{ _in_parts("LEAST", xs) }}{% endmacro %}
{% macro array_of(xs) -%}
({% for some in xs | batch(200) %}{{ between(loop, " || ") }}ARRAY[{{ some | join }}]{% endfor %})
{%- endmacro %}

{% macro _hash(cells) %}sha256(to_utf8(json_format(CAST(ROW({{ cells | join }}) AS JSON)))){% endmacro %}
{% macro row_key(cells) -%}
({{ _hash(cells) }} || to_big_endian_64(ROW_NUMBER() OVER (PARTITION BY {{ _hash(cells) }})))
{%- endmacro %}
{% macro document_key(text, alike) %}{{ _hash([text]) }}{% endmacro %}

{% macro unpivot(relation, carry, terms, columns) %}
SELECT {% for x in carry %}{{ x }}, {% endfor %}u.*
FROM {{ relation }} AS r
CROSS JOIN UNNEST({{ own.array_of(terms) }}{% for xs in columns.values() %},
    {{ own.array_of(xs) }}{% endfor %}) AS u (term, {{ columns | map("sql") | join }})
{% endmacro %}
