{# Returns: how many different values each of `keys` has. Missing is one of them. #}
{% call(source) scan(source, d.barrier()) %}
SELECT
{% for x in keys %}
    {{ between(loop, ", ") }}COUNT(DISTINCT {{ x }}) + MAX(CASE WHEN {{ x }} IS NULL THEN 1 ELSE 0 END)
{% endfor %}
FROM {{ source }} AS src
{% endcall %}
