{# PostgreSQL. #}

{# The subquery keeps the planner from evaluating the cast ahead of time. #}
{% macro fail(message) %}CAST((SELECT {{ message | text }}) AS INTEGER){% endmacro %}

{% macro as_text(x) %}(CAST({{ x }} AS TEXT) COLLATE "C"){% endmacro %}
{% macro find(needle, text) %}STRPOS({{ text }}, {{ needle }}){% endmacro %}

{# A failed cast raises, so only what is sure to fit is cast. #}
{% macro text_as_double(x) -%}
CASE WHEN {{ x }} ~ '^ *[-+]?([0-9]{1,100}([.][0-9]{0,100})?|[.][0-9]{1,100})([eE][-+]?[01]?[0-9]{1,2})? *$' THEN {{ d.as_double(x) }} END
{%- endmacro %}
