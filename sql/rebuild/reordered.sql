{# Returns: `columns`, by name, of the rows of `select`. #}
SELECT
{% for name, x in columns.items() %}
    {{ x }} AS {{ name | name }}{% if not loop.last %},{% endif %}

{% endfor %}
FROM (
{{ select }}
) AS src
