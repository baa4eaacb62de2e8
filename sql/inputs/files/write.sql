{# Copies a query's rows to a file.
   For spreadsheets, text that would run as a formula gets an apostrophe in front.
   JSON has no NaN or infinity, so they become null. #}
COPY (
    SELECT
    {% for name, defused_name, type in columns %}
        {% set cell = dialect.name("result", name) %}
        {% if format in ("csv", "tsv") %}
        {% if type in ("VARCHAR", "BLOB", "JSON", "VARIANT") or type.startswith(("ENUM", "UNION")) %}
        CASE
            WHEN regexp_full_match(CAST({{ cell }} AS VARCHAR), {{ formula | text }})
                AND NOT regexp_full_match(CAST({{ cell }} AS VARCHAR), {{ harmless | text }})
            THEN '''' || CAST({{ cell }} AS VARCHAR)
            ELSE CAST({{ cell }} AS VARCHAR)
        END
        {% else %}
        {{ cell }}
        {% endif %}
        AS {{ defused_name | name }},
        {% elif format in ("json", "jsonl") and type in ("FLOAT", "DOUBLE") %}
        CASE WHEN isfinite({{ cell }}) THEN {{ cell }} END AS {{ name | name }},
        {% else %}
        {{ cell }},
        {% endif %}
    {% endfor %}
    FROM (
{{ select }}
    ) AS result
) TO {{ path | text }} (
    {% if format == "parquet" %}
    FORMAT parquet
    {% elif format in ("json", "jsonl") %}
    FORMAT json{% if format == "json" %}, ARRAY true{% endif %}

    {% else %}
    FORMAT csv, HEADER true, DELIMITER {{ ("," if format == "csv" else "\t") | text }}
    {% endif %}
    {% if gzipped %}
    , COMPRESSION gzip
    {% endif %}
    {# The file exists, with the owner and permissions that it is to have. #}
    , USE_TMP_FILE false
)
