{# Expressions that find the known value that a cell stands for. sqlnb/method/matching.py has the rule. #}

{# What `spellings` has for the normalised cell, or NULL. Decimals are left as they are if none is known. #}
{% macro respelled(x, spellings, family) -%}
{{ d.translate(d.as_text(d.normalise(x, "N" in "".join(spellings))), spellings, family) }}
{%- endmacro %}

{# With the values and spellings written out. Most cells are spelled exactly, and are never normalised. #}
{% macro written(x, known, spellings) -%}
{% set value -%}
CASE WHEN {{ d.is_among(x, known) }} THEN {{ x }} ELSE COALESCE({{ respelled(x, spellings, Family.TEXT) }}, {{ x }}) END
{%- endset %}
{{ d.compiled_apart(value) }}
{%- endmacro %}

{# With the spellings read from the model. An exact value either stands for itself there, or has no row. #}
{% macro read(x, evidence, feature, indexed, bulk, small) -%}
{% set spellings %}{{ evidence }} AS s WHERE s.part = 'spelling' AND s.term = {{ feature }}{% endset %}
COALESCE({{ d.known_spelling(spellings, x, d.as_text(d.normalise_known(x)), indexed, bulk, small) }}, {{ x }})
{%- endmacro %}

{# With just the cells that are known to need it. #}
{% macro corrected(x, corrections) %}COALESCE({{ d.translate(x, corrections, Family.TEXT) }}, {{ x }}){% endmacro %}
