{% macro materialized() %}{% endmacro %}

{# Spark copies a CTE into each place that reads it, unless it is not deterministic. #}
{% macro once(select, name) %}SELECT * FROM (
{{ select }}
) AS whole WHERE rand() >= 0{% endmacro %}

{# Spark writes a run of joins as one Java method, and the JVM never compiles one of over 8,000 bytes.
   COALESCE to more partitions than there are moves no row, but ends the method. #}
{% macro join_hints(aliases) -%}
{% if aliases %}/*+ BROADCAST({{ aliases | join }}), COALESCE(1000000000) */ {% endif %}
{%- endmacro %}

{# A relation is computed anew wherever it is read, so a number given to a row would not hold. #}
{% macro document_key(text, alike) %}unhex(sha2(to_json(array({{ text }})), 256)){% endmacro %}

{# A window would move every row to one executor. These numbers jump between partitions. #}
{% macro row_number() %}(monotonically_increasing_id() + 1){% endmacro %}

{% macro unpivot(relation, carry, terms, columns) %}
SELECT {% for x in carry %}{{ x }}, {% endfor %}stack({{ terms | length }}
    {%- for term in terms %}{% set i = loop.index0 %},
    {{ term }}{% for xs in columns.values() %}, {{ xs[i] }}{% endfor %}
    {%- endfor %}) AS (term{% for name in columns %}, {{ name | sql }}{% endfor %})
FROM {{ relation }} AS r
{% endmacro %}
