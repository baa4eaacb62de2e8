{# Of two classes, each is the other's complement, so the evidence is that of frequency.sql. The base's fraction is the
   rest's. #}
{% import "multilabel/frequency.sql" as frequency with context %}

{% macro of_counts(seen) %}{{ frequency.of_counts(seen) }}{% endmacro %}

{% macro of_totals() %}
    b.alpha AS numerator, b.overall - b.total + b.size * b.alpha AS denominator,
    {{ frequency.base() }} AS evidence, 0 AS zeros
{% endmacro %}
