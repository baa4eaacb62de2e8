{# What the shapes share, once a row has a score in log odds for each label. #}
{% from "common/formulas.sql" import impossible, reaches %}
{% set kind, spec = model.spec.target_kind, model.spec %}
{% set form = "json" if kind.form == "list" and not dialect.lists else kind.form %}
{# What `gathered` puts between the labels. #}
{% set separator = none if form == "list" else kind.separator %}
{# A label is predicted from this score up. #}
{% set least = kind.least_score(decision.threshold) | double %}

{# A score, given how many more factors of 0 the label has than its rest. #}
{% macro with_zeros(evidence, zeros) -%}
CASE WHEN {{ zeros }} > 0 THEN {{ impossible() }} WHEN {{ zeros }} < 0 THEN -{{ impossible() }} ELSE {{ evidence }} END
{%- endmacro %}

{# Neither power can overflow. #}
{% macro sigmoid(x) -%}
CASE WHEN {{ x }} > 0 THEN 1 / (1 + {{ d.exp(("-(" ~ x ~ ")") | sql) }})
    WHEN {{ x }} <= 0 THEN {{ d.exp(x) }} / (1 + {{ d.exp(x) }}) END
{%- endmacro %}

{# What labels are sorted by, so that those that tie to within rounding keep their own order. #}
{% macro rounded(score) -%}
CASE WHEN ABS({{ score }}) < {{ 1e6 | double }}
    THEN {{ d.floor((score ~ " * 1e9 + 0.5") | sql) }} / {{ 1e9 | double }} ELSE {{ score }} END
{%- endmacro %}

{# Whether every row that was counted had a label. Then so does every prediction. #}
{% macro never_empty() -%}
{% if model.follows %}NOT EXISTS (SELECT 1 FROM {{ model.relation }} AS e WHERE e.part = 'empty')
{%- else %}1 = {{ 0 if model.summary.parts.get("empty") else 1 }}{% endif %}
{%- endmacro %}

{# A label as an item of the prediction. JSON's escapes are made here for one that a statement reads. #}
{% set quotes = form == "json" and spec.label.family != Family.INTEGER %}
{% macro item(label) -%}
{% set escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"} %}
{{ d.as_text(d.concat(['"' | text, d.replace_all(label, escapes), '"' | text])) if quotes else label }}
{%- endmacro %}

{# The prediction, in the target's own form unless it is wanted `as_text`, from what was `gathered`. #}
{% macro prediction(gathered, probability, as_text) -%}
{% set text %}COALESCE({{ gathered }}, {{ "" | text }}){% endset %}
{% set written -%}
{% if form == "list" %}{{ d.typed_list(gathered, spec.label.family) }}
{%- elif form == "json" %}{{ d.concat(["[" | text, text, "]" | text]) }}
{%- else %}{{ text }}{% endif %}
{%- endset %}
{% set typed -%}
{% if form == "list" and not as_text %}{{ written }}
{%- elif kind.json_type and kind.json_type.engine == dialect.engine and not as_text -%}
{{ d.label_as(written, kind.json_type) }}
{%- else %}{{ d.default_collation(d.as_text(written)) }}{% endif %}
{%- endset %}
{% if decision.min_probability -%}
{% set is_sure = reaches(probability, decision.min_probability) %}
{% if form == "list" and not as_text %}{{ d.list_if(is_sure, typed) }}
{%- else %}CASE WHEN {{ is_sure }} THEN {{ typed }} END{% endif %}
{%- else %}{{ typed }}{% endif %}
{%- endmacro %}
