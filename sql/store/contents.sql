{# Returns: every row of a model's state: its `settings`, then its `counts`. #}
SELECT {% for name in columns %}{{ between(loop, ", ") }}s.{{ name | sql }}{% endfor %}

FROM ({{ settings }}) AS s
UNION ALL
SELECT {% for name, family in columns.items() %}{{ between(loop, ", ") }}{% if name in counted %}c.{{ name | sql }}{% else %}{{ d.null(family) }}{% endif %}{% endfor %}

FROM {{ counts }} AS c
