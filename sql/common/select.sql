{# Returns: `columns` of `relation`, which is called src, with an optional condition and limit. #}
{% call(relation) scan(relation, d.barrier()) %}
SELECT {{ columns | join }}
FROM {{ relation }} AS src
{% if where %}
WHERE {{ where }}
{% endif %}
{% if limit is not none %}
LIMIT {{ limit }}
{% endif %}
{% endcall %}
