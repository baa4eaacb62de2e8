{# Returns: the label and `cells` of the first rows that have a label and, if `present`, a value in the first cell. #}
SELECT r.label{% for name in cells %}, r.{{ name }}{% endfor %}

FROM ({{ rows }}) AS r
WHERE r.label IS NOT NULL{% if present is defined %} AND r.{{ cells[0] }} IS NOT NULL{% endif %}

LIMIT {{ limit }}
