{# A table with some columns typed no wider than they are in a relation `like` it. Whatever holds a LONGTEXT is
   grouped and sorted on disk, several times slower. #}
{% macro narrowed(table, columns, like, names) -%}
(SELECT {% for name in columns | map("sql") %}{{ between(loop, ", ") }}
    {%- if name in names and like.widths is defined %}LEFT({{ name }}, {{ like.widths[name] }}) AS {% endif %}{{ name }}
{%- endfor %} FROM {{ table }})
{%- endmacro %}
