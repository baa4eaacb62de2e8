{# Spellings for sql/match/: folding a value, and looking it up. #}

{% macro trim_spaces(x) %}TRIM(BOTH {{ dialect.spaces | text }} FROM {{ x }}){% endmacro %}
{% macro trim_zeros(x) %}TRIM(BOTH '0' FROM {{ x }}){% endmacro %}
{% macro is_decimal(x) %}{{ x }} ~ '^-*[0-9]*[.]?[0-9]+$'{% endmacro %}
{% macro is_ascii(x) %}(OCTET_LENGTH({{ x }}) = CHAR_LENGTH({{ x }})){% endmacro %}

{# As much of `fold` in sqlnb/method/matching.py as the engine can do. Aliases make up for the rest. #}
{% macro fold_case(x) %}{{ d.even_letters(d.lower_case(d.replace_all(x, {"İ": "i"}))) }}{% endmacro %}
{% macro lower_case(x) %}LOWER({{ x }}){% endmacro %}
{% macro even_letters(x) %}{{ d.replace_all(x, {"ß": "ss", "ς": "σ", "ı": "i", "\xa0": " "}) }}{% endmacro %}
{% macro replace_all(x, pairs) -%}
{% for _ in pairs %}REPLACE({% endfor %}{{ x }}{% for old, new in pairs.items() %}, {{ old | text }}, {{ new | text }}){% endfor %}
{%- endmacro %}

{% macro is_among(x, values) %}{{ x }} IN ({{ values | map("text") | join }}){% endmacro %}

{# The value for the key `x` in a mapping of strings, or NULL. #}
{% macro translate(x, mapping) -%}
CASE {{ x }}{% for key, value in mapping.items() %} WHEN {{ key | text }} THEN {{ value | text }}{% endfor %} END
{%- endmacro %}

{# The position of `x` among `values`, from 0, or NULL. #}
{% macro position_among(x, values) -%}
CASE {{ x }}{% for value in values %} WHEN {{ value | text }} THEN {{ loop.index0 }}{% endfor %} END
{%- endmacro %}

{# The known value for a cell, or NULL. `spellings` is a FROM clause; `indexed` and `small` are hints. #}
{% macro known_spelling(spellings, x, folded, indexed, small) -%}
(SELECT MAX(s.known) FROM {{ spellings }} AND {{ d.indexed_text("s.value" | sql, folded) }})
{%- endmacro %}

{# The whole number at a position from 0. #}
{% macro pick(position, numbers) -%}
CASE {{ position }}{% for x in numbers %} WHEN {{ loop.index0 }} THEN {{ x }}{% endfor %} END
{%- endmacro %}
