{# Expressions that turn a file's cell into a value. #}

{# What may stand round a cell without being part of it. SPACES in sqlnb/core/dialect.py is the same. #}
{% set space = "[ \\t\\r\\n\\x{a0}\\x{2007}\\x{2009}\\x{200b}\\x{202f}\\x{3000}\\x{feff}]" %}
{# What may stand between thousands, whichever the decimal mark. #}
{% set gap = "[ '’\\x{a0}\\x{2009}\\x{202f}]" %}
{# A whole number as a BIGINT prints. #}
{% set whole = "0|-?[1-9]\\d{0,17}" %}

{# An amount is a number with a currency or another unit, or with a sign as accountants write it: ($30.00), 12%, 5-.
   One capital after digits makes a code, such as the seat 12A. #}
{% set digits = "[.,]?\\d(?:(?:[\\d.,]|" ~ gap ~ ")*\\d)?" %}
{% set currency = "([A-Z]{0,3}\\p{Sc} ?|(USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR|SEK|NOK|DKK|PLN|BRL|MXN|kr) )" %}
{% set suffix = "( ?([A-Z]{0,3}\\p{Sc}|[%‰]|°[CF]?)|( \\pL|[\\p{Ll}\\p{Lo}]|\\pL\\pL)[\\pL/²³]{0,9}\\.?)" %}
{% set marked = currency ~ "([-+−]?" ~ digits ~ "|\\(" ~ digits ~ "\\)|" ~ digits ~ "-)|" ~ digits ~ suffix %}
{% set amount = "([-+−] ?)?(" ~ marked ~ ")|\\( ?(" ~ marked ~ "|" ~ digits ~ ") ?\\)"
    ~ "|[-+−] " ~ digits ~ "|" ~ digits ~ "-" %}

{# A number that was typed in full-width characters is also read as an amount. #}
{% set wide = "０１２３４５６７８９．，＋－" %}
{% macro narrow(text) %}translate({{ text }}, {{ wide | text }}, '0123456789.,+-'){% endmacro %}

{% macro as_text(cell) %}CAST({{ cell }} AS VARCHAR){% endmacro %}

{# A list of the cells in these columns of a working copy. DuckDB compiles a pattern for each place where it is written,
   so a wide file's cells are put in a list first. #}
{% macro texts(indexes) %}[{% for index in indexes %}{{ as_text(("c" ~ index) | sql) }}, {% endfor %}]{% endmacro %}

{% macro is_filled(cell) %}NOT regexp_full_match({{ as_text(cell) }}, {{ (space ~ "*") | text }}){% endmacro %}

{# NULL if blank. An accent is the same whether it was saved with its letter or after it.
   Web pages leave no-break spaces, and fixed-width exports pad with NUL. #}
{% macro cleaned(cell) -%}
{% set padding = "^" ~ space ~ "+|(?:" ~ space ~ "|\\x00)+$" %}
{# Without the cell in `blank`, DuckDB gives this one hash for every column, and compares each with every other. #}
{% set blank %}constant_or_null('', {{ cell }}){% endset %}
{% set trimmed %}regexp_replace({{ as_text(cell) }}, {{ padding | text }}, '', 'g'){% endset %}
NULLIF(nfc_normalize(replace({{ trimmed }}, chr(160), ' ')), {{ blank }})
{%- endmacro %}

{# A list of the cleaned cells in these columns of a working copy. NULL if all are blank. #}
{% macro filled(indexes) -%}
NULLIF(list_filter([{{ cleaned("cell" | sql) }} FOR cell IN {{ texts(indexes) }}], lambda cell: cell IS NOT NULL), [])
{%- endmacro %}

{# What a cleaned cell looks like. "either point" is 1.234 and "either comma" 1,234, where the mark
   may be a decimal one or separate thousands. "padded" is 007. The commonest patterns come first. #}
{% macro pattern(text) %}
{% set sign = "[-+−]?" %}
{% set exponent = "([eE][-+]?\\d+)?" %}
{% set month = "(jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\\.?" %}
{% set day = "\\d\\d?(st|nd|rd|th|\\.)?" %}
{% set patterns = [
    ("whole", whole),
    ("either point", sign ~ "[1-9]\\d{0,2}\\.\\d{3}"),
    ("point", "[-+]?(\\d+\\.\\d*|\\.\\d+)" ~ exponent),
    ("either comma", sign ~ "[1-9]\\d{0,2},\\d{3}"),
    ("comma", sign ~ "\\d*,\\d+" ~ exponent),
    ("huge", sign ~ "\\d{19,}"),
    ("padded", "0\\d+"),
    ("signed", sign ~ "\\d+"),
    ("exponent", sign ~ "\\d+[eE][-+]?\\d+"),
    ("spaced", sign ~ "[1-9]\\d{0,2}(" ~ gap ~ "\\d{3}){1,5}"),
    ("grouped point", sign ~ "([1-9]\\d{0,2}((,\\d\\d)*,\\d{3})+(\\.\\d*)?|\\d*\\.\\d+" ~ exponent ~ ")"),
    ("spaced point", sign ~ "[1-9]\\d{0,2}(" ~ gap ~ "\\d{3})+\\.\\d*"),
    ("grouped comma", sign ~ "[1-9]\\d{0,2}((\\.\\d{3})+|(" ~ gap ~ "\\d{3})+)(,\\d*)?"),
    ("missing", "(?i)na|n/a|null|[-+]?nan|\\?"),
    ("infinite", "(?i)[-+]?inf(inity)?"),
    ("truth", "(?i)true|false"),
    ("date", "(?i)((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?("
        ~ "\\d{4}[-/.]\\d\\d?[-/.]\\d\\d?|\\d\\d?[-/.]\\d\\d?[-/.]\\d{4}"
        ~ "|\\d\\d?/\\d\\d?/\\d\\d|\\d\\d[-.]\\d\\d[-.]\\d\\d"
        ~ "|\\d{4}年\\d\\d?月\\d\\d?日|" ~ day ~ "[- /]?" ~ month ~ "[- /,]*(\\d\\d){1,2}"
        ~ "|" ~ month ~ " " ~ day ~ ",? \\d{4}"
        ~ ")((T|,? +)\\d\\d?:\\d\\d[-+:.\\d a-z]{0,20})?|\\d\\d?:\\d\\d:\\d\\d(\\.\\d+)?( ?[ap]m)?"),
    ("amount", amount ~ "|[＋－]?[０-９][０-９．，]*"),
] %}
CASE
{% for name, regex in patterns %}
    WHEN regexp_full_match({{ text }}, {{ regex | text }}) THEN {{ name | text }}
{% endfor %}
    WHEN {{ text }} IS NOT NULL THEN 'word'
END
{% endmacro %}

{# The unit of a cleaned cell that is an amount. #}
{% macro unit(text) -%}
regexp_replace({{ narrow(text) }}, {{ ("[-+−()\\d.,]|" ~ gap) | text }}, '', 'g')
{%- endmacro %}

{# An amount's signed number, still as text. Any other cell stays as it is. #}
{% macro without_unit(cell) -%}
list_transform([{{ narrow(cleaned(cell)) }}], lambda text: CASE
    WHEN regexp_full_match(text, {{ amount | text }})
    THEN if(regexp_matches(text, '[-−(]'), '-', '') || regexp_extract(text, {{ digits | text }})
    ELSE text
END)[1]
{%- endmacro %}

{# `text`, with each key of `pairs` replaced by its value. #}
{% macro respelled(text, pairs) -%}
COALESCE(
    CASE {{ text }} {% for old, new in pairs.items() %}WHEN {{ old | text }} THEN {{ new | text }} {% endfor %}END,
    {{ text }}
)
{%- endmacro %}

{# A cell, or NULL if it is one of `texts` once it is cleaned. #}
{% macro without(cell, texts) -%}
CASE WHEN {{ cleaned(cell) }} NOT IN ({{ texts | map("text") | join }}) THEN {{ cell }} END
{%- endmacro %}

{# Among strings, a real number with a point ends in this. Cleaning takes it for spaces. #}
{% set tag = "\u200b\ufeff\u200b" %}
{% macro tagged(cell, is_real) -%}
{{ as_text(cell) }} || if({{ is_real }} AND contains({{ as_text(cell) }}, '.'), {{ tag | text }}, '')
{%- endmacro %}
{% macro has_no_tag(cell) %}(NOT ends_with({{ cell }}, {{ tag | text }})){% endmacro %}
{% macro untagged(cell) %}replace({{ cell }}, {{ tag | text }}, ''){% endmacro %}

{# Such a cell, with a real number as 1234e-3, which has no mark to be taken for one between thousands. #}
{% macro markless(cell) -%}
{% set parts %}split(printf('%.16e', TRY_CAST({{ untagged(cell) }} AS DOUBLE)), 'e'){% endset %}
CASE WHEN ends_with({{ cell }}, {{ tag | text }})
    THEN replace({{ parts }}[1], '.', '') || 'e' || (CAST({{ parts }}[2] AS INTEGER) - 16)
    ELSE {{ cell }}
END
{%- endmacro %}

{# For a column whose every cell DuckDB reads as it stands. #}
{% macro as_plain_number(cell, type) -%}
TRY_CAST({{ cell }} AS {{ type }})
{%- endmacro %}

{# For a column of numbers and words for "missing", which become NULL. #}
{% macro as_number(cell, type, decimal_comma) -%}
{% set noise = "(?i)nan|\\x00|" ~ space ~ "|" ~ gap ~ ("|\\." if decimal_comma else "|,") %}
{% set digits %}regexp_replace({{ as_text(cell) }}, {{ noise | text }}, '', 'g'){% endset %}
TRY_CAST(replace(replace({{ digits }}, '−', '-'), ',', '.') AS {{ type }})
{%- endmacro %}

{% macro as_truth(cell) %}TRY_CAST({{ cleaned(cell) }} AS BOOLEAN){% endmacro %}

{# Ready tokens, written as [a, b] or ["a", "b"], or else with spaces between them. Or else a `single` one. #}
{% macro as_list(cell, single) -%}
COALESCE(TRY_CAST({{ cleaned(cell) }} AS VARCHAR[]),
    {% if single %}NULLIF([{{ cleaned(cell) }}], [NULL])
    {%- else %}regexp_split_to_array({{ cleaned(cell) }}, '\s+'){% endif %})
{%- endmacro %}

{# A spreadsheet counts days from 1899-12-30. Five digits are the years from 1927 on. #}
{% macro is_serial(cell) -%}
regexp_full_match({{ as_text(cell) }}, {{ (space ~ "*[1-9]\\d{4}([.,]\\d+)?" ~ space ~ "*") | text }})
{%- endmacro %}
{% macro serial_as_time(cell) -%}
{% set days %}TRY_CAST(replace({{ cleaned(cell) }}, ',', '.') AS DOUBLE){% endset %}
CASE WHEN {{ is_serial(cell) }}
    THEN CAST(TIMESTAMP '1899-12-30' + to_seconds(round(86400 * {{ days }})) AS VARCHAR)
    ELSE {{ cleaned(cell) }} END
{%- endmacro %}
{% macro is_not_iso(date) %}regexp_matches({{ date }}, '\d') AND NOT regexp_matches({{ date }}, '^\d{4}-\d\d-\d\d')
{%- endmacro %}

{% macro joined(items) %}array_to_string({{ items }}, ', '){% endmacro %}
