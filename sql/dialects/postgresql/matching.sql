{% macro trim_spaces(x) %}btrim({{ x }}, {{ d.invisible(dialect.spaces) }}){% endmacro %}
{% macro is_decimal(x) %}{{ x }} ~ '^-?[0-9]*[.]?[0-9]+$'{% endmacro %}

{# Nothing depends on the database's locale. #}
{% macro casefold(x) -%}
{% if dialect.unicode %}
{% set composed %}normalize({{ x }}){% endset %}
{% set lowered %}(lower({{ d.replace_all(composed, {"İ": "i"}) }} COLLATE "und-x-icu") COLLATE "C"){% endset %}
CASE WHEN {{ d.is_ascii(x) }} THEN lower({{ x }}) ELSE {{ d.even_letters(lowered) }} END
{%- else %}
lower({{ x }})
{%- endif %}
{%- endmacro %}

{% macro translate(x, mapping, family) -%}
CAST(CAST({{ dialect.json(mapping) }} AS jsonb) ->> {{ x }} AS {{ ("TEXT" if family == Family.TEXT else "INT") | sql }})
{%- endmacro %}

{% macro position_among(x, values) -%}
{% set positions = {} %}{% for value in values %}{% do positions.update({value: loop.index0}) %}{% endfor %}
{{ d.translate(x, positions, Family.INTEGER) }}
{%- endmacro %}

{# Without an index, each cell would scan the spellings. A jsonb object is built once, and searched by halves.
   In `bulk`, one that is bounded in size spares most exact cells the index. #}
{% macro known_spelling(spellings, x, normalised, indexed, bulk, small, evidence, feature) -%}
{% if indexed %}
{% set key %}(SELECT {{ normalised }} AS normalised OFFSET 0) AS f{% endset %}
COALESCE({% if bulk %}(
    SELECT jsonb_object_agg(s.value, s.value)
    FROM (SELECT s.value FROM {{ spellings }} AND OCTET_LENGTH(s.value) BETWEEN 1 AND 200 LIMIT 100000) AS s
) ->> {{ x }}, {% endif -%}
(SELECT {{ d.only_value() }} FROM {{ key }}, {{ spellings }}
    AND {{ d.indexed_text("s.normalised" | sql, "f.normalised" | sql) }}))
{%- else %}
((
    SELECT jsonb_object_agg(s.normalised, s.known)
    FROM (SELECT s.normalised, {{ d.only_value() }} AS known FROM {{ spellings }} GROUP BY s.normalised) AS s
) ->> {{ normalised }})
{%- endif %}
{%- endmacro %}

{% macro invisible(text) %}E'{{ text.encode("unicode_escape").decode().replace("\\x", "\\u00") | sql }}'{% endmacro %}
