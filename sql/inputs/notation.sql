{# An expression: the number that `text` stands for with a `unit`, an accountant's sign or separators, else NULL.
   sqlnb/method/notation.py does the same in Python. The `group` mark is dropped only before three digits. #}
{% set nothing = "" | text %}
{% set bare -%}
{% for _ in pairs %}REPLACE({% endfor %}{{ text }}
{%- for old, new in pairs %}, {{ old | text }}, {{ new | text }}){% endfor %}
{%- endset %}
{% set bare = d.trim_end(bare, "-") %}
{% set grouped = d.concat([bare, decimal | text]) ~ " LIKE " | sql ~ ("%" ~ group ~ "___" ~ decimal ~ "%") | text %}
{% set digits -%}
REPLACE(
    REPLACE({{ bare }}, CASE WHEN {{ grouped }} THEN {{ group | text }} ELSE {{ " " | text }} END, {{ nothing }}),
    {{ "," | text }}, {{ "." | text }}
)
{%- endset %}
COALESCE(
    {{ plain }},
    CASE WHEN {{ text }} LIKE {{ "%-" | text }} THEN -1 ELSE 1 END * {{ d.text_as_double(d.as_text(digits)) }}
)
