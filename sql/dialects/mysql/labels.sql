{% macro split_at_commas(text) %}CONCAT('[', REPLACE(JSON_QUOTE({{ text }}), ',', '","'), ']'){% endmacro %}

{# With the two empty strings that every list has. #}
{% macro different_items(list, step) -%}
{% set item = d.as_text(step("j.token" | sql)) %}
(
    SELECT JSON_MERGE_PRESERVE(COALESCE(JSON_KEYS(JSON_OBJECTAGG({{ item }}, 0)), JSON_ARRAY()), '["", ""]')
    FROM {{ own.json_items(list) }} AS j WHERE LENGTH({{ item }}) > 0
)
{%- endmacro %}

{% macro with_item(list, text) %}JSON_ARRAY_APPEND({{ list }}, '$', {{ text }}){% endmacro %}
{% macro has_item(list, text) %}(JSON_CONTAINS({{ list }}, JSON_QUOTE({{ text }})) = 1){% endmacro %}

{# GROUP_CONCAT cuts a long string short in silence. Its separator must be a bare literal, and `Multilabel` allows only
   punctuation that is safe in one. #}
{% macro gathered(item, order, separator) -%}
{% set joined %}GROUP_CONCAT({{ item }} ORDER BY {{ order }} SEPARATOR '{{ separator | sql }}'){% endset %}
{% set cut = "sqlnb: A row's labels are too long for group_concat_max_len. Raise that setting. [sqlnb]" %}
CASE WHEN LENGTH({{ joined }}) < SUM(LENGTH({{ item }}) + {{ separator | length }}) - {{ separator | length }}
    THEN {{ d.as_text(d.fail(cut)) }} ELSE {{ d.as_text(joined) }} END
{%- endmacro %}

{# MariaDB has no LATERAL, so each item picks its score from the row. #}
{% macro ranked_items(items, scores, chosen, key, separator) -%}
{% set score %}CAST(ELT(s.k + 1, {{ scores | join }}) AS DOUBLE){% endset %}
{% set listed = [] %}{% for item in items %}{% do listed.append((loop.index0, item)) %}{% endfor %}
(
    SELECT {{ d.gathered("s.item" | sql, (key(score) ~ " DESC, s.k ASC") | sql, separator) }}
    FROM ({{ dialect.rows({"k": Family.INTEGER, "item": Family.TEXT}, listed) }}) AS s
    WHERE {{ chosen(score, "s.k" | sql) }}
)
{%- endmacro %}
