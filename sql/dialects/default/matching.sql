{# Macros for sql/match/: normalising a value, and looking it up. #}

{# `by_value` is a condition, or true or false. Where it holds, a decimal is its `number_key`. #}
{% macro normalise(x, by_value) -%}
{% set trimmed = d.trim_spaces(x) %}
{% if by_value %}
CASE WHEN {{ d.is_decimal(trimmed) }}{% if by_value is not true %} AND {{ by_value }}{% endif %}

    THEN {{ d.number_key(trimmed) }} ELSE {{ d.casefold(trimmed) }} END
{%- else %}
{{ d.casefold(trimmed) }}
{%- endif %}
{%- endmacro %}

{# A decimal with a point and without its outer zeros, after a capital, which no other normalised text has. #}
{% macro number_key(x) -%}
{% set point %}CASE WHEN {{ x }} LIKE '%.%' THEN {{ "" | text }} ELSE {{ "." | text }} END{% endset %}
{% set start %}CASE WHEN {{ x }} LIKE '-%' THEN {{ "N-" | text }} ELSE {{ "N" | text }} END{% endset %}
{{ d.concat([start, d.trim_zeros(d.concat([d.replace_all(x, {"-": ""}), point]))]) }}
{%- endmacro %}

{% macro _key_if_decimal(x) -%}
{{ d.substitute(d.substitute(x, "^(-?[0-9]+)$|^(-?[0-9]*)[.]([0-9]+)$", "N$1$2.$3"), "^N(-?)0*(.*?)0*$", "N$1$2") }}
{%- endmacro %}
{# `normalise` in fewer bytes, for an engine that limits a statement's length. #}
{% macro normalise_briefly(x, by_value) -%}
{% set text = d.even_letters(d.lower(d.composed(d.trim_spaces(x)))) %}
{% if by_value is true %}{{ _key_if_decimal(text) }}
{%- elif by_value %}CASE WHEN {{ by_value }} THEN {{ _key_if_decimal(text) }} ELSE {{ text }} END
{%- else %}{{ text }}{% endif %}
{%- endmacro %}

{# A literal of characters that nobody could see in a statement, and that an editor might change. #}
{% macro invisible(text) %}{{ text | text }}{% endmacro %}

{% macro trim_spaces(x) %}TRIM(BOTH {{ d.invisible(dialect.spaces) }} FROM {{ x }}){% endmacro %}
{% macro trim_zeros(x) %}TRIM(BOTH '0' FROM {{ x }}){% endmacro %}
{% macro is_ascii(x) %}(OCTET_LENGTH({{ x }}) = CHAR_LENGTH({{ x }})){% endmacro %}

{# As much of `normalise` in sqlnb/method/matching.py as the engine can do. Aliases make up for the rest. #}
{% macro casefold(x) %}{{ d.even_letters(_lower(d.replace_all(x, {"İ": "i"}))) }}{% endmacro %}
{% macro _lower(x) %}LOWER({{ x }}){% endmacro %}
{% macro even_letters(x) -%}
REPLACE({{ d.replace_all(x, {"ß": "ss", "ς": "σ", "ı": "i"}) }}, {{ d.invisible("\xa0") }}, {{ " " | text }})
{%- endmacro %}
{% macro replace_all(x, pairs) -%}
{% for _ in pairs %}REPLACE({% endfor %}{{ x }}
    {%- for old, new in pairs.items() %}, {{ old | text }}, {{ new | text }}){% endfor %}
{%- endmacro %}

{# `normalise` for many values. Most are ASCII, no number, and without outer space, and need only one of its steps. #}
{% macro normalise_known(x, by_value) -%}
CASE WHEN {{ d.is_word(x) }} THEN LOWER({{ x }}) ELSE {{ d.normalise(x, by_value) }} END
{%- endmacro %}
{% macro is_word(x) -%}
CASE WHEN {{ d.is_ascii(x) }} THEN ASCII({{ x }}) > 64 AND ASCII(RIGHT({{ x }}, 1)) > 32 END
{%- endmacro %}

{# Whether a string is one of `values`: where most are not, and where most are. #}
{% macro is_listed(x, values) %}{{ x }} IN ({{ dialect.texts(values) }}){% endmacro %}
{% macro is_among(x, values) %}{{ x }} IN ({{ dialect.texts(values) }}){% endmacro %}

{# The value for the key `x` in a mapping from strings to a `family`, or NULL. A long CASE is slow to try, and on
   SQLite takes quadratic time to compile. #}
{% macro translate(x, mapping, family) -%}
{% if mapping | length <= 100 %}
CASE {{ x }}
    {%- for key, value in mapping.items() %} WHEN {{ key | text }} THEN {{ dialect.literal(value, family) }}{% endfor %}
 END
{%- else %}
{% set pairs = dialect.rows({"value": Family.TEXT, "result": family}, mapping.items() | list) %}
(SELECT m.result FROM {{ d.keyed("(" ~ pairs ~ ")") }} AS m WHERE {{ d.same_text("m.value", x) }})
{%- endif %}
{%- endmacro %}

{# The position of `x` among `values`, from 0, or NULL. #}
{% macro position_among(x, values) -%}
CASE {{ x }}{% for value in values %} WHEN {{ value | text }} THEN {{ loop.index0 }}{% endfor %} END
{%- endmacro %}

{# The one value that has a cell's normalised spelling, or NULL. `spellings` is a FROM clause of those that
   the relation `evidence` has for the `feature`. `indexed`, `bulk` and `small` are hints. #}
{% macro known_spelling(spellings, x, normalised, indexed, bulk, small, evidence, feature) -%}
(SELECT {{ d.only_value() }} FROM {{ spellings }} AND {{ d.indexed_text("s.normalised" | sql, normalised) }})
{%- endmacro %}
{% macro only_value() %}CASE WHEN MIN(s.value) = MAX(s.value) THEN MIN(s.value) END{% endmacro %}
{# Whether a feature's strings are normalised by value. #}
{% macro strings_by_value(spellings, evidence, feature) -%}
EXISTS (SELECT 1 FROM {{ spellings }} AND {{ d.indexed_text("s.normalised" | sql, "N" | text) }})
{%- endmacro %}

{# A cell's position among `values` as it is spelled, or else as it is `respelled`, which is costly and seldom needed.
   Any other cell has the next position. #}
{% macro position_or_next(x, values, respelled) -%}
COALESCE({{ d.position_among(x, values) }},
    {%- if respelled %} CASE WHEN {{ x }} IS NOT NULL THEN {{ respelled }} END,{% endif %} {{ values | length }})
{%- endmacro %}
