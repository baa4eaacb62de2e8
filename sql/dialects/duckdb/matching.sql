{# In few steps, since a statement has this for every column, and each step takes time to plan. #}
{% macro normalise(x, by_value) -%}
{% set text -%}
replace(translate(lower(nfc_normalize({{ d.trim_spaces(x) }})), 'ςı' || chr(160), 'σi '), 'ß', 'ss')
{%- endset %}
{% if by_value is true %}{{ d.number_key(text) }}
{%- elif by_value %}CASE WHEN {{ by_value }} THEN {{ d.number_key(text) }} ELSE {{ text }} END
{%- else %}{{ text }}{% endif %}
{%- endmacro %}
{% macro trim_spaces(x) %}trim({{ x }}, {{ d.invisible(dialect.spaces) }}){% endmacro %}
{# This leaves what is no decimal as it is. #}
{% macro number_key(x) -%}
regexp_replace(
    regexp_replace({{ x }}, '^(-?[0-9]+)$|^(-?[0-9]*)[.]([0-9]+)$', 'N\1\2.\3'), '^N(-?)0*(.*?)0*$', 'N\1\2')
{%- endmacro %}
{% macro is_word(x) %}regexp_full_match({{ x }}, '([!-~][ -~]*)?[A-Za-z]([ -~]*[!-~])?'){% endmacro %}
{% macro is_ascii(x) %}(strlen({{ x }}) = length({{ x }})){% endmacro %}

{% macro position_among(x, values) -%}
{% if values | length <= 32 %}(list_position({{ dialect.array(values, Family.TEXT) }}, {{ x }}) - 1)
{%- else %}map({{ dialect.array(values, Family.TEXT) }}, range({{ values | length }})::INTEGER[])[{{ x }}]{% endif %}
{%- endmacro %}

{# IN compares a string with each literal in turn, but hashes a subquery. #}
{% macro is_listed(x, values) %}{{ x }} IN (SELECT unnest({{ dialect.array(values, Family.TEXT) }})){% endmacro %}
{% macro is_among(x, values) %}{{ d.position_among(x, values) }} IS NOT NULL{% endmacro %}

{% macro translate(x, mapping, family) -%}
{% set position %}list_position({{ dialect.array(mapping | list, Family.TEXT) }}, {{ x }}){% endset %}
{% set values = mapping.values() | list %}
{% if values == range(1, values | length + 1) | list %}{{ position }}
{%- elif values == range(values | length) | list %}({{ position }} - 1)
{%- elif family == Family.TEXT %}{{ dialect.array(values, family) }}[{{ position }}]
{%- else %}CAST({{ dialect.array(values, family) }}[{{ position }}] AS INTEGER){% endif %}
{%- endmacro %}

{# A correlated subquery holds all the rows in memory. A map does not, but is searched item by item.
   With `normalised` in its condition, the subquery would compare every cell with every spelling. #}
{% macro known_spelling(spellings, x, normalised, indexed, bulk, small, evidence, feature) -%}
{% if small %}
CASE WHEN {{ x }} NOT IN (SELECT s.value FROM {{ spellings }} AND s.normalised <> 'N') THEN (
    SELECT map(list(s.normalised), list(s.known))
    FROM (SELECT s.normalised, {{ d.only_value() }} AS known FROM {{ spellings }} GROUP BY s.normalised) AS s
)[{{ normalised }}] END
{%- else %}
(SELECT {{ d.only_value() }} FROM (SELECT {{ normalised }} AS key) AS f, {{ spellings }} AND s.normalised = f.key)
{%- endif %}
{%- endmacro %}

{% macro invisible(text) %}decode(unhex({{ text.encode().hex() | text }})){% endmacro %}
