{# For the by-label shape: the rows of evidence that a number in the row `r` scales, and what each adds to its class. #}
{% from "common/formulas.sql" import stored_density, times %}
{% from "score/values.sql" import added, bases, own_rows %}

{% macro constants(model, terms) -%}
{{ model.relation }} AS e WHERE e.part = 'constant' AND e.term IN ({{ terms | join }})
{%- endmacro %}

{# `amounts` are pairs of a term and its Amount. The prior has none. #}
{% macro added_by_constants(model, field, amounts) -%}
CASE e.term
{% for term, amount in amounts %}
    {% set x, constant = amount and ("r." ~ amount.name) | sql, ("e." ~ field) | sql %}
    WHEN {{ term }} THEN {% if not amount %}{{ constant }}
    {% elif not amount.density %}{{ times(x, constant) }}
    {% elif field == "evidence" %}{{ stored_density(model, x) }}
    {% else %}0
    {% endif %}
{% endfor %}
END
{%- endmacro %}

{# `values` are triples of a position among the amounts, a term and its value. #}
{% macro known_values(model, values) -%}
({{ dialect.rows({"place": Family.INTEGER, "term": Family.INTEGER, "value": Family.TEXT}, values) }}) AS c
{{ own_rows(model) }}{{ bases(model) }}
{%- endmacro %}

{% macro added_by_values(field, amounts) -%}
CASE c.place{% for amount in amounts %} WHEN {{ loop.index0 }} THEN r.{{ amount.name }}{% endfor %} END
    * ({{ added(field) }})
{%- endmacro %}
