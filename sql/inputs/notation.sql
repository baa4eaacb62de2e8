{# An expression that writes a number plainly, without an accountant's sign or the marks between thousands.
   `thousands` has, for each mark in turn, the patterns that show it to be between thousands.
   sqlnb/method/notation.py does the same in Python. #}
{% macro plain(bare, thousands) -%}
{% set padded = d.concat([" " | text, bare, " " | text]) %}
{% set mark %}
CASE
{% for mark, patterns in thousands.items() %}
    WHEN {{ d.has_pattern(padded, patterns) }} THEN {{ mark | text }}
{% endfor %}
    ELSE {{ " " | text }} END
{%- endset %}
{% set ungrouped %}REPLACE({{ bare }}, {{ mark }}, {{ "" | text }}){% endset %}
{% set digits = d.replace_all(ungrouped, {",": "."}) %}
{% set sign %}CASE WHEN {{ bare }} LIKE '%-' THEN {{ "-" | text }} ELSE {{ "" | text }} END{% endset %}
{{ d.concat([sign, d.trim_end(digits, "-")]) }}
{%- endmacro %}
