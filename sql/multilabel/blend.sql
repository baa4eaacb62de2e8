{# The evidence of tokens under --auto, in log odds. #}
{% import "multilabel/frequency.sql" as frequency with context %}

{% macro of_counts(seen) %}{{ frequency.of_counts(seen) }}{% endmacro %}

{% macro of_totals() %}{{ frequency.of_totals() }}{% endmacro %}
