{# Expressions that are equal for two cells that a model reads alike. `d.bag` is that of a text's tokens. #}

{# A category in any spelling. An engine with no tokeniser of its own folds only ASCII, so sqlnb's folds the rest. #}
{% macro any_spelling(x) -%}
{{ d.normalise(x, true) if dialect.builtin_tokeniser else d.character_runs(d.normalise(x, true), 1, unicode.RULES) }}
{%- endmacro %}

{# A string's tokens in their order. One that has none stands for itself. #}
{% macro words(x, rules) -%}
CASE WHEN {{ d.list_length(d.tokens(x, rules)) }} > 0 THEN {{ d.printed(d.tokens(x, rules), ColumnType(Family.LIST)) }}
    ELSE {{ x }} END
{%- endmacro %}
