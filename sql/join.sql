{# Returns: the JOIN that brings a term's weights to each row `r`: by `key`, or the one row of its constants. #}
{% set value %}{{ alias }}.value{% endset %}
{% if not key %}
CROSS JOIN ({{ relation }}) AS {{ alias }}
{% elif key.family == Family.TEXT %}
LEFT JOIN {{ d.keyed("(" ~ relation ~ ")") }} AS {{ alias }} ON {{ d.same_text(value, key.sql) }}
{% else %}
LEFT JOIN ({{ relation }}) AS {{ alias }} ON {{ value }} = {{ key.sql }}
{% endif %}
