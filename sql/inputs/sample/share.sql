{# Returns: a relation: a share `rate` of the rows of `source`. `rates` holds rare labels' own.
   Multiples of the golden ratio, less their whole part, spread evenly however the table is sorted. They need
   no random function, which differs between engines and does not take a seed on all of them. #}
(
    SELECT src.*
    FROM (SELECT {{ columns | join }}, {{ d.row_number() }} AS sqlnb_place FROM {{ source }} AS src) AS src
    WHERE ({{ d.as_integer("src.sqlnb_place" | sql) }} % 14930352 * 9227465) % 14930352 < 14930352 *
    {% if rates %}
        CASE {{ label }}{% for name, own in rates.items() %} WHEN {{ name | text }} THEN {{ own | double }}{% endfor %} ELSE {{ rate | double }} END
    {% else %}
        {{ rate | double }}
    {% endif %}
)
