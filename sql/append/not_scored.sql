NOT EXISTS (
    SELECT 1
    FROM {{ scored }} AS scored
    WHERE {% for x in new %}{{ between(loop, " AND ") }}{{ x }} = {{ old[loop.index0] }}{% endfor %}

)
