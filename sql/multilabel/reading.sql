{# Reads a cell of a multi-label target. A string is a JSON array, or else is split at each , ; and | #}

{# The cell's different labels, as a list that is never NULL. `spellings` has the label that another spelling stands
   for. The SELECT has to read its rows through `scan`. #}
{% macro labels(cell, is_list, spellings) -%}
{% macro label(item) -%}
{% set trimmed = d.trim_spaces(item) %}
{% if spellings %}COALESCE({{ d.translate(trimmed, spellings, Family.TEXT) }}, {{ trimmed }})
{%- else %}{{ trimmed }}{% endif %}
{%- endmacro %}
{% set items = d.list_items(cell) if is_list else _items(shared(_squared(shared(_unindented(cell))))) %}
{{ shared(d.different_items(items, label)) }}
{%- endmacro %}

{% macro _unindented(text) %}{{ d.as_text(("LTRIM(" ~ text ~ ")") | sql) }}{% endmacro %}

{% macro _inner(text) %}SUBSTR({{ text }}, 2, {{ d.characters(text) }} - 2){% endmacro %}

{# Python's sets and tuples, in the brackets of its lists. #}
{% macro _squared(text) -%}
CASE WHEN {{ text }} LIKE {{ "{'%}" | text }} OR {{ text }} LIKE {{ "('%)" | text }}
    THEN {{ d.replace_all(d.concat(["[" | text, _inner(text), "]" | text]), {"',]": "']"}) }}
    WHEN {{ text }} IN ('()', 'set()') THEN '[]' ELSE {{ text }} END
{%- endmacro %}

{% macro _items(text) -%}
{% set document = d.json_document(shared(_as_member(text)), ColumnType(Family.TEXT)) %}
{% set items -%}
CASE WHEN {{ document }} IS NULL THEN {{ d.split_at_commas(d.replace_all(_unbracketed(text), {";": ",", "|": ","})) }}
    ELSE {{ d.json_list(document, "labels") }} END
{%- endset %}
{{ shared(items) }}
{%- endmacro %}

{# What may be a JSON array, as a member of an object. Python and NumPy write their lists with other quotes. #}
{% macro _as_member(text) -%}
{% set requoted = d.replace_all(text, {
    "['": '["', "']": '"]', "', '": '", "', "','": '","', "' '": '","', "', \"": '", "', "\", '": '", "'
}) %}
{% set array -%}
CASE WHEN {{ text }} LIKE {{ "['%" | text }} OR {{ text }} LIKE {{ "%']" | text }} THEN {{ requoted }}
    ELSE {{ text }} END
{%- endset %}
CASE WHEN {{ d.start_of(text, 1) }} = '[' AND {{ d.start_of(text, 2) }} NOT IN ('[[', {{ "[{" | text }})
    THEN {{ d.concat(['{"labels":' | text, array, "}" | text]) }} END
{%- endmacro %}

{# DuckDB exports a list as [a, 'b:c'], and PostgreSQL as {a,"b c"}. A cell such as [new],[urgent] is no such list. #}
{% macro _unbracketed(text) -%}
{% set items = d.concat(["," | text, _inner(text), "," | text]) %}
CASE WHEN {{ text }} LIKE '[%]' AND {{ text }} NOT LIKE '[%[%'
    OR {{ text }} LIKE {{ "{%}" | text }} AND {{ text }} NOT LIKE '{_%{_%'
    THEN CASE WHEN {{ text }} LIKE '[%' THEN {{ _unquoted(items, "'") }} ELSE {{ _unquoted(items, '"') }} END
    ELSE {{ text }} END
{%- endmacro %}

{# `items` has a comma at each end. #}
{% macro _unquoted(items, quote) -%}
{{ d.replace_all(items, {", " ~ quote: ",", "," ~ quote: ",", quote ~ ",": ",", "\\" ~ quote: quote}) }}
{%- endmacro %}
