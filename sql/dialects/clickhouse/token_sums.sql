{# Each row looks its own tokens up in a vocabulary, which a subquery of one row makes a constant. #}
{% from "common/formulas.sql" import token_amount %}

{# A tuple with the sum of each of `columns` over the `tokens`. An unknown token has the place 0, where a list has 0. #}
{% macro sums(evidence, alias, columns, tokens) -%}
{% set vocabulary -%}
((
    SELECT (groupArray(assumeNotNull(w.value))
        {%- for name in columns %}, groupArray(ifNull(w.{{ name }}, 0)){% endfor %})
    FROM ({{ evidence }}) AS w
) AS {{ alias }})
{%- endset %}
{% set places -%}
arrayMap(token -> transform(token, {{ alias }}.1, arrayEnumerate({{ alias }}.1), 0), {{ tokens }})
{%- endset %}
tuple({% for name in columns %}{{ between(loop, ",\n    ") }}
    arraySum(place -> {{ alias }}.{{ loop.index + 1 }}[place], {{ places }})
{%- endfor %}, length({{ vocabulary }}.1))
{%- endmacro %}

{% macro of_column(sums, position, tokens, length_power) -%}
{{ sums }}.{{ position }} * {{ token_amount(d.list_length(tokens), length_power) }}
{%- endmacro %}
