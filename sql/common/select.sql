{# Returns: `columns` of `relation`, which is called src, with an optional condition and limit. #}
{% set condition %}{% if where %} WHERE {{ where }}{% endif %}{% endset %}
{% set first %}{% if limit is not none %}{{ condition }} LIMIT {{ limit }}{% endif %}{% endset %}
{% call(relation) scan(relation, d.barrier(), first) %}
SELECT {{ columns | join }}
FROM {{ relation }} AS src{% if not first %}{{ condition }}{% endif %}

{% endcall %}
