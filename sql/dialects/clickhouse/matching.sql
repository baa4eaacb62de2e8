{% macro is_ascii(x) %}(length({{ x }}) = lengthUTF8({{ x }})){% endmacro %}
{% macro is_word(x) %}{{ d.matches(x, "^[A-Za-z](?:[ -~]*[!-~])?$") }}{% endmacro %}

{% macro invisible(text) %}unhex({{ text.encode().hex() | text }}){% endmacro %}
{% macro trim_spaces(x) -%}
{% set spaces = [] %}{% for space in dialect.spaces %}{% do spaces.append("\\x{%X}" % ord(space)) %}{% endfor %}
{{ d.substitute(x, "^[%s]+|[%s]+$".replace("%s", "".join(spaces)), "") }}
{%- endmacro %}

{% macro normalise(x, by_value) %}{{ d.normalise_briefly(x, by_value) }}{% endmacro %}

{# `transform` looks a value up in a hash table, which it builds once. #}
{% macro _position(x, values, otherwise) -%}
transform({{ x }}, {{ dialect.array(values, Family.TEXT) }}, range(toInt32({{ values | length }})), {{ otherwise }})
{%- endmacro %}
{% macro position_among(x, values) -%}
{{ _position(x, values, "NULL" | sql) if values else d.null(Family.INTEGER) }}
{%- endmacro %}
{% macro translate(x, mapping, family) -%}
transform({{ x }}, {{ dialect.array(mapping | list, Family.TEXT) }},
    {{ dialect.array(mapping.values() | list, family) }}, NULL)
{%- endmacro %}

{# COALESCE would work out `respelled` for every row, and a column that may hold NULL is slower than one with -1. #}
{% macro position_or_next(x, values, respelled) -%}
{% set position = _position(x, values, "toInt32(-1)" | sql) %}
{% set next, alias = values | length, ("sqlnb_" ~ fingerprint(position)) | sql %}
if((ifNull({{ position }}, -1) AS {{ alias }}) >= 0, {{ alias }}, toInt32(
    {%- if respelled %}ifNull(if({{ x }} IS NULL, NULL, {{ respelled }}), {{ next }}){% else %}{{ next }}{% endif %}))
{%- endmacro %}

{# A subquery of one row is run once, and is a constant from then on. A Distributed table sends it to its shards. #}
{% macro known_spelling(spellings, x, normalised, indexed, bulk, small, evidence, feature) -%}
{% set alias = ("sqlnb_spellings" ~ feature | string).replace("-", "_") | sql %}
if(transform({{ x }}, ((
    SELECT (groupArray(assumeNotNull(s.normalised)), groupArray(s.known),
        groupUniqArrayArrayIf(s.exact, s.normalised <> 'N'))
    FROM (
        SELECT s.normalised, ifNull({{ d.only_value() }}, '\0') AS known, groupArray(s.value) AS exact
        FROM {{ spellings }} GROUP BY s.normalised
    ) AS s
) AS {{ alias }}).3, arrayEnumerate({{ alias }}.3), 0) = 0,
    nullIf(transform({{ normalised }}, {{ alias }}.1, {{ alias }}.2, '\0'), '\0'), NULL)
{%- endmacro %}
{% macro strings_by_value(spellings, evidence, feature) -%}
((SELECT count() FROM {{ spellings }} AND s.normalised = 'N') > 0)
{%- endmacro %}
