{# What the methods in this folder share. The rest of a label is all the rows that lack it. #}

{# The rest's count, from that of all rows and the label's own. What only rounding leaves is 0. #}
{% macro rest(all, own) -%}
{% set all, own = all | sql, own | sql %}
CASE WHEN {{ all }} - {{ own }} > {{ 1e-11 | double }} * {{ all }} THEN {{ all }} - {{ own }} ELSE {{ 0 | double }} END
{%- endmacro %}

{% macro _overall(counts) -%}
(SELECT c.*, MAX(c.n) OVER (PARTITION BY c.term, {{ d.text_key("c.value" | sql) }}) AS overall FROM {{ counts }} AS c)
{%- endmacro %}

{# The rows of `seen`, with `overall`, the value's count in all rows. A value has one row that is of no label: that of
   all rows, or else the one that the settings list. #}
{% macro with_overall(seen) -%}
(SELECT c.* FROM {{ _overall(seen) }} AS c WHERE c.label IS NOT NULL OR c.overall = 0)
{%- endmacro %}

{# The same for a method that is not sparse: every value gets a count, perhaps of 0, with every label. #}
{% macro with_every_label(seen, every_row) -%}
{% set grid %}
(
    SELECT c.term, c.value, c.label, SUM(c.n) AS n, MAX(c.alpha) AS alpha, MAX(c.weight) AS weight
    FROM (
        SELECT c.term, c.value, c.label, c.n, c.alpha, c.weight FROM {{ seen }} AS c WHERE c.label IS NOT NULL
        UNION ALL
        SELECT c.term, c.value, k.label, 0, c.alpha, c.weight
        FROM {{ seen }} AS c
        JOIN sqlnb_state AS k ON k.part IN ('class', 'all')
        WHERE c.label IS NULL OR c.label = {{ every_row | text }}
    ) AS c
    GROUP BY c.term, c.value, c.label
)
{%- endset %}
{{ _overall(grid) }}
{%- endmacro %}
