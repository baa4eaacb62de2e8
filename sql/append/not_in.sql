({{ new | join }}) NOT IN (
    SELECT {{ old | join }}
    FROM {{ scored }} AS scored
    WHERE {% for x in old %}{{ between(loop, " AND ") }}{{ x }} IS NOT NULL{% endfor %}

)
