{# Expressions that find the known value that a cell stands for. sqlnb/method/matching.py has the rule. #}

{# What all spellings of a value share. #}
{% macro normalise(x) %}{{ d.as_text(d.normalise(x)) }}{% endmacro %}

{# With the values and spellings written out. Most cells are spelled exactly, and are never normalised. #}
{% macro written(x, known, spellings) -%}
CASE WHEN {{ d.is_among(x, known) }} THEN {{ x }} ELSE COALESCE({{ d.translate(normalise(x), spellings) }}, {{ x }}) END
{%- endmacro %}

{# With the spellings read from the model. An exact value either stands for itself there, or has no row. #}
{% macro read(x, evidence, feature, indexed, small) -%}
{% set spellings %}{{ evidence }} AS s WHERE s.part = 'spelling' AND s.term = {{ feature }}{% endset %}
COALESCE({{ d.known_spelling(spellings, x, normalise(x), indexed, small) }}, {{ x }})
{%- endmacro %}

{# With just the cells that are known to need it. #}
{% macro corrected(x, corrections) %}COALESCE({{ d.translate(x, corrections) }}, {{ x }}){% endmacro %}
