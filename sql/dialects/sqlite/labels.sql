{% macro split_at_commas(text) %}('[' || replace(json_quote({{ text }}), ',', '","') || ']'){% endmacro %}

{% macro different_items(list, step) -%}
{% set item = step(d.as_text("j.value" | sql)) %}
(SELECT json_group_array(DISTINCT {{ item }}) FROM json_each({{ list }}) AS j WHERE {{ item }} <> '')
{%- endmacro %}

{% macro with_item(list, text) %}json_insert({{ list }}, '$[#]', {{ text }}){% endmacro %}
{% macro has_item(list, text) %}({{ text }} IN (SELECT j.value FROM json_each({{ list }}) AS j)){% endmacro %}

{# Clients before 3.44 cannot open a file with ORDER BY in an aggregate. This one keeps a subquery's order. #}
{% macro gathered(item, order, separator) %}group_concat({{ item }}, {{ separator | text }}){% endmacro %}
{% macro in_order(rows, order) %}FROM (SELECT s.* {{ rows }} ORDER BY {{ order }}) AS s{% endmacro %}

{% macro ranked_items(items, scores, chosen, key, separator) -%}
{% set rows %}
FROM (
{# A compound SELECT may have 500 terms. #}
{% for some in range(items | length) | batch(400) %}
    {{ between(loop, "UNION ALL ") }}SELECT * FROM (
    {% for k in some %}
        {{ between(loop, "UNION ALL ") }}SELECT {{ items[k] | text }} AS item, {{ scores[k] }} AS score, {{ k }} AS k
        WHERE {{ chosen(scores[k], k) }}
    {% endfor %}
    )
{% endfor %}
) AS s
{%- endset %}
{% set order %}{{ key("s.score" | sql) }} DESC, s.k ASC{% endset %}
(SELECT {{ d.gathered("s.item" | sql, order, separator) }} {{ d.in_order(rows, order) }})
{%- endmacro %}
