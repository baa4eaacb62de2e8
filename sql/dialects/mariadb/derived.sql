{# MariaDB's JSON is text, which each function reads from its start. #}

{# Patterns of a string, and of an array or object. The second must be its pattern's first group. #}
{% set _STRING = '"(?:[^"\\\\]++|\\\\.)*+"' %}
{% set _NESTED = "([[{](?:" ~ _STRING ~ '|[^][{}"]++|(?1))*+[]}])' %}

{# Its parser would also take an unknown escape, and a number such as 1. or -. The pattern skips each sound string. #}
{% macro json_document(x, type) -%}
{% set text = d.json_mended(d.as_text(x)) %}
{% set lenient = '"(?:[^"\\\\]++|\\\\["\\\\/bfnrtu])*+"(*SKIP)(*FAIL)|\\\\|(?:[-+.]|[0-9][eE])(?![-+0-9I])' %}
{% set document %}CASE WHEN JSON_VALID({{ text }}) AND NOT {{ d.matches(d.as_text(x), lenient) }}
    THEN {{ text }} END{% endset %}
{{ shared(document) }}
{%- endmacro %}

{# Only a call with several paths finds every value of a repeated key. A pattern takes the last of them, since
   in 10.11 the path $[last] works only for the first row.
   A path finds a key only as it is written, and none that starts with a hyphen, so such keys are first renamed. #}
{% macro json_member(parent, key) -%}
{% set name = "sqlnb" ~ key if key.startswith("-") else key %}
{% set if_escaped = '^[^\\\\]*+\\z(*COMMIT)(*FAIL)|"(?=[^"\\\\]*+\\\\)' %}
{% set spellings = [] %}
{% for character in key %}
    {% set escape = character.encode("utf-16-be").hex(" ", 2).replace(" ", "\\\\u") %}
    {% set slash = "\\\\?" if character == "/" else "" %}
    {% do spellings.append("(?:%s\\x{%x}|(?i:\\\\u%s))" % (slash, ord(character), escape)) %}
{% endfor %}
{% set pattern = (if_escaped if name == key else '"') ~ "".join(spellings) ~ '"(?=\\s*:)' %}
{% set renamed %}REGEXP_REPLACE({{ parent }}, {{ own.regex(pattern) }}, {{ ('"' ~ name ~ '"') | text }}){% endset %}
{% set values %}JSON_EXTRACT({{ renamed }}, {{ own.json_path(name) }}, {{ own.json_path(name) }}){% endset %}
{{ d.match_of(values, "(?s)^\\[(?:(?>" ~ _STRING ~ "|" ~ _NESTED ~ '|[^][{",]++),\\s*)*+\\K.*(?=]$)') }}
{%- endmacro %}

{# A view with JSON_TABLE is not restored whole, so patterns do the work. In turn, they keep only an array's items,
   drop those that are no scalars, trim the zeros that end a number, and put quotes round what has none. #}
{% macro json_list(parent, key) -%}
{% set between_strings = _STRING ~ "(*SKIP)(*FAIL)|" %}
{% set steps = [
    ("(?s)^(?:\\[(.*)]|.+)$", "$1,"),
    ('(?:""|null|' ~ _NESTED ~ ")\\s*,|^,|" ~ _STRING ~ "(*SKIP)(*FAIL)", ""),
    (between_strings ~ "-(?=0[.]?0*\\s*,)|[.]0+(?=\\s*,)|[.][0-9]*[1-9]\\K0+(?=\\s*,)", ""),
    (between_strings ~ "([^\\s,]+)", '"$1"'),
] %}
{% set list = namespace(text="COALESCE(%s, '[]')" | safe | format(d.json_member(parent, key))) %}
{% for step in steps %}{% set list.text = d.substitute_ascii(list.text, *step) %}{% endfor %}
CONCAT('[', {{ list.text }}, '"", ""]')
{%- endmacro %}
