{# Expressions that find the known value that a cell stands for. sqlnb/method/matching.py has the rule. #}

{# What all spellings of a value share. A number is marked with a capital, which no other folded text has. #}
{% macro fold(x) -%}
{% set trimmed = d.trim_spaces(x) %}
{% set point %}CASE WHEN {{ x }} LIKE '%.%' THEN {{ "" | text }} ELSE {{ "." | text }} END{% endset %}
{% set folded -%}
CASE WHEN {{ d.is_decimal(trimmed) }} THEN {{ d.concat(["N" | text, d.trim_zeros(d.concat([trimmed, point]))]) }}
    ELSE {{ d.fold_case(trimmed) }} END
{%- endset %}
{{ d.as_text(folded) }}
{%- endmacro %}

{# With the values and spellings written out. Most cells are spelled exactly, and are never folded. #}
{% macro written(x, known, spellings) -%}
CASE WHEN {{ d.is_among(x, known) }} THEN {{ x }} ELSE COALESCE({{ d.translate(fold(x), spellings) }}, {{ x }}) END
{%- endmacro %}

{# With the spellings read from the model. An exact value either stands for itself there, or has no row. #}
{% macro read(x, evidence, feature, indexed, small) -%}
{% set spellings %}{{ evidence }} AS s WHERE s.part = 'spelling' AND s.term = {{ feature }}{% endset %}
COALESCE({{ d.known_spelling(spellings, x, fold(x), indexed, small) }}, {{ x }})
{%- endmacro %}

{# With just the cells that are known to need it. #}
{% macro corrected(x, corrections) %}COALESCE({{ d.translate(x, corrections) }}, {{ x }}){% endmacro %}
