{# The wide shape: turn the evidence into a column for each class, and join each feature to it.
   That is paid once a statement, and then costs each row least. #}
{% from "common/formulas.sql" import token_amount %}

{# sqlnb_wide: term, value and `columns`, for all the values of `terms`.
   If the columns are `relative`, the first class's evidence is taken from the others. #}
{% macro pivoted(model, terms, fields, classes, columns, relative) %}
{% macro rows(part) %}
SELECT e.* FROM {{ model }} AS e WHERE e.part = {{ part | text }} AND e.term IN ({{ terms | join }})
{% endmacro %}
{% macro total(field, k) %}(COALESCE(v.{{ field | sql }}{{ k }}, 0) + b.{{ field | sql }}{{ k }}){% endmacro %}
SELECT v.term, v.value
{%- for field, k, name in columns %},
    {{ total(field, k) }}
    {%- if field == "evidence" %}
        {%- if relative %} - {{ total(field, 0) }}{% else %} + v.evidence{{ classes }}{% endif %}
    {%- endif %} AS {{ name }}
{%- endfor %}

FROM ({{ d.pivot(rows("evidence"), ["term", "value"], range(classes) | list + [-1], fields) }}) AS v
JOIN ({{ d.pivot(rows("base"), ["term"], range(classes), fields) }}) AS b ON b.term = v.term
{% endmacro %}

{# A known value in the `family` of the key that it is joined to. The planner may convert every term's values before
   it picks one term's, so a word must not raise. Of long numbers that round to one double, only its own matches. #}
{% macro as_key(value, family) -%}
{% if family == Family.FLOAT -%}
{% set number = d.text_as_double(value) %}
CASE WHEN LENGTH({{ value }}) < 16 OR {{ d.number_text(number, family) }} = {{ value }} THEN {{ number }} END
{%- else -%}
{{ d.text_as_integer(value) if family == Family.INTEGER else value }}
{%- endif %}
{%- endmacro %}

{# One term's rows of such a relation, with `key` as their value. #}
{% macro of_term(relation, term, key, columns, size) %}
{% set select %}
SELECT {{ key }} AS value{% for _, _, name in columns %}, w.{{ name }}{% endfor %}

FROM {{ relation | sql }} AS w
WHERE w.term = {{ term }}
{% if size %}
{# This cuts nothing, but keeps the planner from taking the model for larger than the input. #}
LIMIT {{ size }}
{% endif %}
{% endset %}
{{ d.many(select) }}
{% endmacro %}

{# The JOIN that brings each row the evidence for its `key`. #}
{% macro join(relation, alias, key, family) -%}
{% if family == Family.TEXT -%}
{{ d.join_on_text(relation, alias, key) }}
{%- else -%}
LEFT JOIN ({{ relation }}) AS {{ alias }} ON {{ alias }}.value = {{ key }}
{%- endif %}
{%- endmacro %}

{# The JOIN that brings each row a term's constants, or the evidence of one `value` of it. #}
{% macro constants(model, term, value, fields, classes, alias) %}
CROSS JOIN (
    SELECT
    {% for field in fields %}
    {% set first = loop.first %}
    {% for k in range(classes) %}
        {% if not (first and loop.first) %}, {% endif -%}
        SUM(CASE WHEN e.k = {{ k }} THEN e.{{ field | sql }} END) AS {{ field | sql }}{{ k }}
    {% endfor %}
    {% endfor %}
    FROM {{ model }} AS e
    {% if value is none %}
    WHERE e.part = 'constant' AND e.term = {{ term }}
    {% else %}
    WHERE e.term = {{ term }} AND (e.part = 'base' OR (e.part = 'evidence' AND e.value = {{ value | text }}))
    {% endif %}
) AS {{ alias }}
{% endmacro %}

{% macro parabola(x, a, b, c) %}(({{ a }} * {{ x }} + {{ b }}) * {{ x }} + {{ c }}){% endmacro %}

{# The JOIN that brings each row the sum of its tokens' evidence. Each document's key is summed once, and
   joined back.
   With `words`, a document is first split at spaces, and each distinct word is tokenised only once.
   Unknown tokens add nothing, but are part of the document's length. #}
{% macro tokens(relation, alias, columns, document, key, tokens, words, length_power) %}
{% macro summed(by, exploded, relation) %}
    SELECT t.{{ by }} AS value
    {%- for _, _, name in columns %},
        SUM(w.{{ name }}) * {{ token_amount("COUNT(*)" | sql, length_power) }} AS {{ name }}
    {%- endfor %}

    FROM ({{ exploded }}) AS t
    LEFT JOIN {{ d.keyed("(" ~ relation ~ ")") }} AS w ON {{ d.same_text("w.value", "t.token") }}
    GROUP BY t.{{ by }}
{% endmacro %}
{% set text = ("r." ~ document) | sql %}
{% set documents -%}
(SELECT {% if not words %}DISTINCT {% endif %}{{ key }} AS document, {{ text }} FROM sqlnb_rows AS r)
{%- endset %}
{% if words %}
    {% set distinct -%}
        (SELECT DISTINCT p.token AS {{ document }} FROM ({{ d.explode(documents, [], words) }}) AS p)
    {%- endset %}
    {% set relation = summed(document, d.explode(distinct, [text], tokens), relation) %}
{% endif %}
{% set lists -%}
(SELECT r.document, {{ words or tokens }} AS tokens FROM {{ documents }} AS r{{ d.barrier() }})
{%- endset %}
{% set exploded = d.explode(d.overrated(lists), ["r.document" | sql], "r.tokens" | sql) %}
LEFT JOIN ({{ d.many(summed("document" | sql, exploded, relation)) }}) AS {{ alias }} ON {{ alias }}.value = {{ key }}
{% endmacro %}
