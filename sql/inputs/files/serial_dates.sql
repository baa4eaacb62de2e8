{# Returns: for each column, whether its first cells all lie among a spreadsheet's serial numbers for 1990 to 2039. #}
SELECT
{% for name in names %}
    {% set number %}TRY_CAST({{ dialect.name("src", name) }} AS DOUBLE){% endset %}
    min({{ number }}) >= 32874 AND max({{ number }}) <= 51135 AND min({{ number }}) < max({{ number }}),
{% endfor %}
FROM (SELECT {{ names | map("name") | join }} FROM {{ relation }} AS src LIMIT 1000) AS src
