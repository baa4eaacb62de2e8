{# sql/evaluate/shuffled.sql, with DuckDB's own hash: groups need no sort, and a number is cheap to work out again. #}
{% set serial %}ROW_NUMBER() OVER (ORDER BY hash({{ contents | join }})){% endset %}
{% call(source) scan(source, d.barrier()) %}
SELECT {{ columns | join }}, CAST(hash({{ (group or [position or serial]) | join }}) >> 1 AS BIGINT) AS sqlnb_number
FROM {{ source }} AS src
{% endcall %}
