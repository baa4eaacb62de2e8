{# The steps of sqlnb/core/tokens.py that all engines share. `unicode` is that module, and `rules` a model's Rules. #}

{% macro lower(text) %}LOWER({{ text }}){% endmacro %}
{% macro characters(text) %}CHAR_LENGTH({{ text }}){% endmacro %}
{% macro ascii_lower(text) %}LOWER({{ text }}){% endmacro %}

{# Text with its accents composed. An engine that has no function for it leaves the text as it is. #}
{% macro composed(text) %}{{ text }}{% endmacro %}

{% macro replace_each(text, pairs) %}{{ d.replace_all(text, pairs) }}{% endmacro %}

{# Text in the one form that all its cases and accents share. With `paired`, the scripts without spaces are cut into
   overlapping pairs of letters, by writing each letter twice with a space between. #}
{% macro casefolded(text, rules, paired=false) -%}
{% if rules.casefold %}
{% set lower = d.composed(d.lower(text)) if rules.compose else d.lower(text) %}
{% set full = d.substitute(d.replace_each(lower, unicode.casefolds()), "[" ~ unicode.DROPPED ~ "]+", "") %}
{% if paired %}
    {% set apart = d.substitute(full, "([" ~ unicode.UNSPACED ~ "]+)", " $1 ") %}
    {% set full = d.substitute(apart, "([" ~ unicode.UNSPACED ~ "][" ~ unicode.UNSPACED_MARKS ~ "]*)", "$1 $1") %}
{% endif %}
CASE WHEN {{ d.is_ascii(text) }} THEN {{ d.ascii_lower(text) }} ELSE {{ full }} END
{%- else %}
{{ d.lower(text) }}
{%- endif %}
{%- endmacro %}

{# What runs of characters are taken from: ^new york$. NULL for a blank string. #}
{% macro marked(text, rules) -%}
{% set start = d.casefolded(d.start_of(text, unicode.MAX_CHARACTERS), rules) %}
{% set start = d.replace_all(start, unicode.CURLY) if rules.straighten else start %}
{% set spaced = d.substitute(start, "[" ~ unicode.BLANK ~ "]+", " ") %}
{% set trimmed %}TRIM({{ spaced }}){% endset %}
NULLIF({{ d.concat(["^" | text, trimmed, "$" | text]) }}, {{ "^$" | text }})
{%- endmacro %}

{# A text term's list for a document, its length and its rows, in a statement that may be kept as a view. #}
{% macro term_list(term, document, in_view) %}{{ term.tokens(dialect, document) }}{% endmacro %}
{% macro term_length(term, list, in_view) %}{{ d.list_length(list) }}{% endmacro %}
{% macro term_rows(term, relation, carry, list, in_view) %}{{ d.explode(relation, carry, list) }}{% endmacro %}

{# `substitute`, for a pattern that treats all characters beyond ASCII alike. #}
{% macro substitute_ascii(text, pattern, replacement) %}{{ d.substitute(text, pattern, replacement) }}{% endmacro %}

{# The steps of sqlnb/core/markup.py, which is `markup`. Plain text costs a search for < and one for &. #}
{% macro is_html(text) -%}
CASE WHEN {{ text }} LIKE '%<%' THEN {{ d.matches(text, markup.IS_HTML) }} ELSE FALSE END
{%- endmacro %}
{% macro without_markup(cell) -%}
{% set text = shared(cell) %}
{% set untagged %}CASE WHEN {{ d.is_html(text) }} THEN {{ _in_turn(text, markup.TAGS) }} ELSE {{ text }} END{% endset %}
{% set text = shared(d.replace_all(untagged, markup.COMMON_ENTITIES)) %}
{% set decoded %}CASE WHEN {{ text }} LIKE '%&%' AND {{ d.matches(text, markup.ENTITY) }}
    THEN {{ d.substitute_ascii(d.replace_each(text, markup.OTHER_ENTITIES), markup.LEFT_ENTITY, " ") }}
    ELSE {{ text }} END{% endset %}
{{ shared(d.replace_all(decoded, {markup.AMPERSAND: "&"})) }}
{%- endmacro %}
{% macro _in_turn(text, steps) -%}
{% if steps %}{{ _in_turn(d.substitute_ascii(text, *steps[0]), steps[1:]) }}{% else %}{{ text }}{% endif %}
{%- endmacro %}
