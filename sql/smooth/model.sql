{# How a model follows from its settings and its `counts`, in three steps. No step names a class or a value.
     classes.sql                 numbers the classes. Its rows and the settings are sqlnb_state, which is small
     values.sql                  gives each count its evidence
     bases.sql, and spellings    sum those counts up
   A stored model takes the steps in turn, and each reads what the table has so far. A model that stores no evidence
   takes them all in one SELECT. #}
{% from "common/formulas.sql" import padded %}
{% import "match/spellings.sql" as spellings with context %}

{% macro with_relation(name, select) -%}
{{ name | sql }} AS {{ d.materialized() }}(
{{ d.once(select, name) }}
)
{%- endmacro %}

{% macro classes() %}{% include "smooth/classes.sql" %}{% endmacro %}
{% macro of_values() %}{% include "smooth/values.sql" %}{% endmacro %}
{% macro totals() %}{% include "smooth/totals.sql" %}{% endmacro %}
{% macro bases() %}{% include "smooth/bases.sql" %}{% endmacro %}

{# More of a WITH clause: what the last step reads. #}
{% macro with_sums() %}
{% if methods %}, {{ with_relation("sqlnb_totals", totals()) }}{% endif %}
{% if axes %}, {{ with_relation("sqlnb_axes", spellings.of_axes()) }}{% endif %}
{% if axes or matched %}, {{ with_relation("sqlnb_features", spellings.features()) }}{% endif %}
{% endmacro %}

{# The last step's rows, with these `columns`. `wanted` is a condition on its spellings. #}
{% macro sums(columns, wanted=none) %}
{{ padded("(" ~ bases() ~ ")", schema.BASES, columns) }}
{% if axes or matched %}
{% set rows -%}
(SELECT {{ d.as_text("'spelling'" | sql) }} AS part, s.* FROM ({{ spellings.spellings() }}) AS s)
{%- endset %}
UNION ALL
{{ padded(rows, schema.SPELLINGS, columns) }}{% if wanted %}WHERE {{ wanted }}{% endif %}
{% endif %}
{% endmacro %}

{# The start of a WITH clause that takes the first two steps, as sqlnb_state and `values`. `settings` is a relation.
   If `counting` is given, it is a query that is run once, and `counts` is the name for its rows.
   SQLite and MySQL plan a WITH clause anew for each mention of it, so the steps mention each other sparingly. #}
{% macro with_values(settings, counting=none) %}
{% set state %}
{% if settings == counts %}
{% with with_settings = true %}{% include "smooth/classes.sql" %}{% endwith %}
{% else %}
{{ padded(settings, schema.SETTINGS, schema.SMALL) }}
UNION ALL
{{ padded("(" ~ classes() ~ ")", schema.CLASSES, schema.SMALL) }}
{% endif %}
{% endset %}
{{ d.with_once() }}
{% if counting %}{{ with_relation(counts, ("SELECT * FROM " ~ counting ~ " AS c") | sql) }},{% endif %}
{{ with_relation("sqlnb_state", state) }}
{% if methods %}, {{ with_relation(values, of_values()) }}{% endif %}
{% endmacro %}

{# The start of a WITH clause that reads sqlnb_state from a model's table. #}
{% macro with_stored(table) %}
{% set state %}
SELECT r.{{ schema.SMALL | map("sql") | join(", r.") }} FROM {{ table }} AS r
WHERE r.part IN ({{ dialect.texts(schema.SMOOTHED_BY) }}, 'class', 'all', 'shortfall')
{% if gaussians or "bernoulli" in methods %}
    OR (r.part = 'count' AND r.value IS NULL)
{% endif %}
{% endset %}
{{ d.with_once() }} {{ with_relation("sqlnb_state", state) }}
{% endmacro %}
