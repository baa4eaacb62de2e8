{# sql/join.sql. Strings that are known to be short are compared as bytes, which is nearly twice as fast as by key. #}
{% if not key %}
CROSS JOIN ({{ relation }}) AS {{ alias }}
{% elif key.family != Family.TEXT %}
LEFT JOIN ({{ relation }}) AS {{ alias }} ON {{ alias }}.value = {{ key.sql }}
{% elif relation.short is defined %}
LEFT JOIN (SELECT r.*, CAST(r.value AS BINARY) AS bytes FROM ({{ relation }}) AS r{{ d.fence() }}) AS {{ alias }}
    ON {{ alias }}.bytes = CAST({{ key.sql }} AS BINARY)
{% else %}
LEFT JOIN {{ d.keyed("(" ~ relation ~ ")") }} AS {{ alias }} ON {{ d.same_text(alias ~ ".value", key.sql) }}
{% endif %}
