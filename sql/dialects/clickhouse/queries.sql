{% macro materialized() %}{% endmacro %}

{# A server's log and exp are approximations, to about 1e-12. These are the C library's. #}
{% macro ln() %}0.6931471805599453 * log2{% endmacro %}
{% macro exp(x) %}exp2(1.4426950408889634 * ({{ x }})){% endmacro %}

{# Unlike a window, this needs no sort, and holds no rows. #}
{% macro row_number() %}toInt64(rowNumberInAllBlocks() + 1){% endmacro %}
{% macro row_key(cells) -%}
{% set hash %}sipHash128(toString(tuple({{ cells | join }}))){% endset %}
({{ hash }} || toString(ROW_NUMBER() OVER (PARTITION BY {{ hash }})))
{%- endmacro %}
{% macro document_key(text, alike) %}sipHash128(toString(tuple({{ text }}))){% endmacro %}

{% macro unpivot(relation, carry, terms, columns) %}
SELECT {% for x in carry %}{{ x }}, {% endfor %}sqlnb_cell.1 AS term
    {%- for name in columns %}, sqlnb_cell.{{ loop.index + 1 }} AS {{ name | sql }}{% endfor %}

FROM {{ relation }} AS r
ARRAY JOIN arrayZip([{{ terms | join }}]{% for xs in columns.values() %},
    [{{ xs | join }}]{% endfor %}) AS sqlnb_cell
{% endmacro %}

{% macro row_as_struct() %}tuple(src.*){% endmacro %}
{% macro struct_as_row(x) %}untuple({{ x }}){% endmacro %}

{% macro by_chance(share) %}randCanonical() < {{ share | double }}{% endmacro %}
{% macro variance(x) %}varPopStable({{ x }}){% endmacro %}
