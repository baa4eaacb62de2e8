{# Expressions that find the known value that a `column`'s cell stands for. sqlnb/method/matching.py has the rule. #}

{# The cell's normalised spelling. `strings_by_value` is a condition, or true or false where that is known. #}
{% macro _normalised(normalise, column, strings_by_value) -%}
{% set is_string = column.is_string %}
{% if is_string is false or strings_by_value is true %}{% set by_value = true %}
{% elif is_string is true %}{% set by_value = strings_by_value %}
{% else %}
    {% set by_value %}(NOT {{ is_string }}{% if strings_by_value %} OR {{ strings_by_value }}{% endif %}){% endset %}
{% endif %}
{{ d.as_text(normalise(column.text, by_value)) }}
{%- endmacro %}

{# What `spellings` has for the normalised cell, or NULL. Decimals are left as they are if none is known. #}
{% macro respelled(column, spellings, family, strings_by_value) -%}
{% if "N" in "".join(spellings) %}{% set key = _normalised(d.normalise, column, strings_by_value) %}
{% else %}{% set key = d.as_text(d.normalise(column.text, false)) %}{% endif %}
{{ d.translate(key, spellings, family) }}
{%- endmacro %}

{# With the values and spellings written out. Most cells are spelled exactly, and are never normalised. #}
{% macro written(column, known, spellings) -%}
{% set x = column.text %}
{% set value -%}
CASE WHEN {{ d.is_among(x, known) }} THEN {{ x }}
    ELSE COALESCE({{ respelled(column, spellings, Family.TEXT, "N" in spellings) }}, {{ x }}) END
{%- endset %}
{{ d.compiled_apart(value) }}
{%- endmacro %}

{# A FROM clause of one feature's spellings `s` in the model. #}
{% macro stored_spellings(evidence, feature) -%}
{{ evidence }} AS s WHERE s.normalised IS NOT NULL AND s.term = {{ feature }}
{%- endmacro %}

{# With the spellings read from the model. An exact value has its own normalised spelling there, so it either
   stands for itself or shares that with another, and then no value is taken. #}
{% macro read(column, evidence, feature, indexed, bulk, small) -%}
{% set spellings = stored_spellings(evidence, feature) %}
{% set key = _normalised(d.normalise_known, column, d.strings_by_value(spellings, evidence, feature)) %}
{% set known = d.known_spelling(spellings, column.text, key, indexed, bulk, small, evidence, feature) %}
COALESCE({{ known }}, {{ column.text }})
{%- endmacro %}

{# With just the cells that are known to need it. #}
{% macro corrected(x, corrections) %}COALESCE({{ d.translate(x, corrections, Family.TEXT) }}, {{ x }}){% endmacro %}
