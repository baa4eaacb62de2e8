{# Returns: label, w and `cells` of all the rows, or of a share `rate` of them; `rates` holds rare classes' own.
   Row numbers times the golden ratio, less the whole part, spread evenly however the table is sorted,
   and need no random function: those differ between engines, and not all take a seed. #}
SELECT r.label, r.w{% for name in cells %}, r.{{ name }}{% endfor %}

{% if rate %}
FROM (SELECT r.*, {{ d.row_number() }} AS place FROM ({{ rows }}) AS r) AS r
WHERE r.label IS NOT NULL AND ({{ d.as_integer("r.place" | sql) }} % 14930352 * 9227465) % 14930352 < 14930352 *
    {% if rates %}CASE r.label{% for label, own in rates.items() %} WHEN {{ label | text }} THEN {{ own | double }}{% endfor %} ELSE {{ rate | double }} END{% else %}{{ rate | double }}{% endif %}

{% else %}
FROM ({{ rows }}) AS r
WHERE r.label IS NOT NULL
{% endif %}
LIMIT {{ limit }}
