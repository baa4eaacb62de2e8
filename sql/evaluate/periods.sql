{# Returns: the `columns` of the rows that have a moment `written`, with sqlnb_fold: 0 before the `boundary`, else 1. #}
{% call(source) scan(source, d.barrier()) %}
SELECT
    {{ columns | join }},
    CASE WHEN {{ moment }} < ({{ boundary }}) THEN 0 ELSE 1 END AS sqlnb_fold
FROM {{ source }} AS src
WHERE {{ written }} IS NOT NULL
{% endcall %}
