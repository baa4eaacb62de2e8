{# The wide shape: turn the evidence into a column for each class, and join each feature to it.
   That is paid once a statement, and then costs each row least. #}
{% from "common/formulas.sql" import token_amount %}

{# sqlnb_wide: term, value and `columns`, for all the values of `terms`.
   If they are `relative`, the first class's evidence is taken from the others. #}
{% macro pivoted(model, terms, columns, relative) %}
{% set classes = range(model.labels | length) | list %}
{% macro rows(part) %}
{% set found %}{{ model.relation }} AS e WHERE e.part = {{ part | text }} AND e.term IN ({{ terms | join }}){% endset %}
SELECT e.term, e.value, e.k, e.{{ model.fields | map("sql") | join(", e.") }}
FROM {{ found }} AND e.evidence IS NOT NULL
{% if part == "count" and not relative %}
UNION ALL
SELECT e.term, e.value, -1, e.shared{% if model.spec.zeros %}, 0{% endif %} FROM {{ found }} AND e.shared <> 0
{% endif %}
{% endmacro %}
{% macro total(name) %}(COALESCE(v.{{ name | sql }}, 0) + b.{{ name | sql }}){% endmacro %}
{% set shared %}
{%- if relative %} - {{ total("evidence0") }}{% else %} + COALESCE(v.evidence{{ classes | length }}, 0){% endif %}
{%- endset %}
SELECT v.term, v.value
{%- for name, (field, _) in columns.items() %},
    {{ total(name) }}{% if field == "evidence" %}{{ shared }}{% endif %} AS {{ name }}
{%- endfor %}

FROM ({{ d.pivot(rows("count"), ["term", "value"], classes + [-1], model.fields) }}) AS v
JOIN ({{ d.pivot(rows("base"), ["term"], classes, model.fields) }}) AS b ON b.term = v.term
{% endmacro %}

{# A known value in the `family` of the key that it is joined to. The planner may convert every term's values before
   it picks one term's, so a word must not raise. Of long numbers that round to one double, only its own matches. #}
{% macro _as_key(value, family) -%}
{% if family == Family.FLOAT -%}
{% set number = d.text_as_double(value) %}
CASE WHEN LENGTH({{ value }}) < 16 OR {{ d.number_text(number, family) }} = {{ value }} THEN {{ number }} END
{%- else -%}
{{ d.text_as_integer(value) if family == Family.INTEGER else value }}
{%- endif %}
{%- endmacro %}

{# The `key` that a row has for a known value. A code is the sum of the digits of the value's parts. #}
{% macro key_of(value, key) -%}
{% if key.digits | length > 1 -%}
{% set parts %}REPLACE({{ value }}, ' | ', ' & '){% endset %}
{% for digit in key.digits %}
{{ between(loop, " + ") }}{{ d.translate(d.split_part(parts, " & " | text, loop.index), digit, Family.INTEGER) }}
{%- endfor %}
{%- elif key.is_code %}{{ d.translate(value, key.digits[0], Family.INTEGER) }}
{%- else %}{{ _as_key(value, key.family) }}{% endif %}
{%- endmacro %}

{# A SELECT of values and their `columns`, with each value's code in its place. #}
{% macro by_code(select, key, columns) %}
SELECT {{ key_of("w.value" | sql, key) }} AS value{% for name in columns %}, w.{{ name }}{% endfor %}

FROM ({{ select }}) AS w
{% endmacro %}

{# One term's rows of those, with the `key` that a row has for each as their value. #}
{% macro of_term(model, term, key, columns, relative) %}
{% set select %}
SELECT {{ "w.code" | sql if key.is_code else _as_key("w.value" | sql, key.family) }} AS value
    {%- for name in columns %}, w.{{ name }}{% endfor %}

FROM {% if model.indexed %}({{ pivoted(model, [term], columns, relative) }}){% else %}sqlnb_wide{% endif %} AS w
WHERE w.term = {{ term }}
{% endset %}
{{ d.many(select, model.most_values(term)) }}
{% endmacro %}

{# The JOIN that brings each row the evidence for its `key`. #}
{% macro join(relation, alias, key) -%}
{% if key.family == Family.TEXT %}{{ d.join_on_text(relation, alias, key.sql) }}
{%- else %}LEFT JOIN ({{ relation }}) AS {{ alias }} ON {{ alias }}.value = {{ key.sql }}{% endif %}
{%- endmacro %}

{# The JOIN that brings each row a term's constants, or the evidence of one `value` of it. #}
{% macro constants(model, term, value, columns, alias) %}
CROSS JOIN (
    SELECT
    {% for name, (field, k) in columns.items() %}
        {{ between(loop, ", ") }}SUM(CASE WHEN e.k = {{ k }} THEN e.{{ field | sql }} END)
        {%- if value is not none and field == "evidence" %} + COALESCE(SUM(e.shared), 0){% endif %} AS {{ name }}
    {% endfor %}
    FROM {{ model.relation }} AS e
    WHERE e.term = {{ term }} AND {% if value is none %}e.part = 'constant'
    {% else %}(e.part = 'base' OR (e.part = 'count' AND e.value = {{ value | text }})){% endif %}
) AS {{ alias }}
{% endmacro %}

{# The JOIN that brings each row the sum of its tokens' evidence. Each document's key is summed once, and
   joined back.
   With `words`, a document is first split at spaces, and each distinct word is tokenised only once.
   Unknown tokens add nothing, but are part of the document's length. #}
{% macro tokens(relation, alias, columns, document, key, term, words, in_view) %}
{% macro summed(by, exploded, relation) %}
    SELECT t.{{ by }} AS value
    {%- for name in columns %},
        SUM(w.{{ name }}) * {{ token_amount("COUNT(*)" | sql, term.length_power) }} AS {{ name }}
    {%- endfor %}

    FROM ({{ exploded }}) AS t
    LEFT JOIN {{ d.keyed("(" ~ relation ~ ")") }} AS w ON {{ d.same_text("w.value", "t.token") }}
    GROUP BY t.{{ by }}
{% endmacro %}
{% set text = ("r." ~ document) | sql %}
{% set tokens = d.term_list(term, text, in_view) %}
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
{% set exploded = d.term_rows(term, d.overrated(lists), ["r.document" | sql], "r.tokens" | sql, in_view) %}
LEFT JOIN ({{ d.many(summed("document" | sql, exploded, relation)) }}) AS {{ alias }} ON {{ alias }}.value = {{ key }}
{% endmacro %}
