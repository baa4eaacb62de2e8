{# Returns: label, w and `cells` of the rows that have a label. #}
SELECT r.label, r.w{% for name in cells %}, r.{{ name }}{% endfor %}

FROM ({{ rows }}) AS r
WHERE r.label IS NOT NULL
LIMIT {{ limit }}
