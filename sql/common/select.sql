{# Returns: `columns` of `relation`, which is called src, with an optional condition and limit. #}
SELECT {{ columns | join }}
FROM {{ relation }} AS src
{% if where %}
WHERE {{ where }}
{% endif %}
{% if limit is not none %}
LIMIT {{ limit }}
{% endif %}
