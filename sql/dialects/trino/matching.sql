{% macro is_ascii(x) %}(length(to_utf8({{ x }})) = length({{ x }})){% endmacro %}
{% macro is_word(x) -%}
({{ d.is_ascii(x) }} AND {{ x }} >= 'A' AND substr({{ x }}, -1) > ' ')
{%- endmacro %}

{% macro invisible(text) %}from_utf8(X{{ text.encode().hex() | text }}){% endmacro %}

{% macro normalise(x, by_value) %}{{ d.normalise_briefly(x, by_value) }}{% endmacro %}

{% macro position_among(x, values) -%}
element_at(map({{ dialect.array(values, Family.TEXT) }}, {{ own.numbers(values | length) }}), {{ x }})
{%- endmacro %}
{% macro numbers(n) -%}
{% if 0 < n <= 10000 %}sequence(0, {{ n - 1 }}){% else %}{{ dialect.array(range(n), Family.INTEGER) }}{% endif %}
{%- endmacro %}
{% macro is_among(x, values) %}{{ d.position_among(x, values) }} IS NOT NULL{% endmacro %}
{% macro translate(x, mapping, family) -%}
element_at({{ dialect.from_json(mapping, "MAP(VARCHAR, " ~ dialect.type(family) ~ ")") }}, {{ x }})
{%- endmacro %}

{# Each subquery takes stages, of which a statement has at most 150. This one is the same for all the features, and so
   is planned once. It gives a map of each normalised spelling to its one value. #}
{% macro _spellings_of(evidence, feature) -%}
element_at((
    SELECT map_agg(s.term, s.spellings)
    FROM (
        SELECT s.term, map_agg(s.normalised, s.known) AS spellings
        FROM (
            SELECT s.term, s.normalised, {{ d.only_value() }} AS known
            FROM {{ evidence }} AS s WHERE s.normalised IS NOT NULL GROUP BY s.term, s.normalised
        ) AS s
        GROUP BY s.term
    ) AS s
), {{ feature }})
{%- endmacro %}
{% macro known_spelling(spellings, x, normalised, indexed, bulk, small, evidence, feature) -%}
element_at({{ _spellings_of(evidence, feature) }}, {{ normalised }})
{%- endmacro %}
{% macro strings_by_value(spellings, evidence, feature) -%}
(element_at({{ _spellings_of(evidence, feature) }}, 'N') IS NOT NULL)
{%- endmacro %}
