{# What sums.sql adds up. #}

{# How many deviations `x` is from the mean, and at most `limit`. #}
{% macro standardised(x, mean, deviation, limit) -%}
CASE WHEN {{ x }} > {{ (mean + limit * deviation) | double }} THEN {{ limit | double }}
    WHEN {{ x }} < {{ (mean - limit * deviation) | double }} THEN {{ (-limit) | double }}
    ELSE ({{ x }} - {{ mean | double }}) / {{ deviation | double }} END
{%- endmacro %}

{% macro length(text) %}LENGTH({{ text }}){% endmacro %}
