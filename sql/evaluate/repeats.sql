{# Returns: how many rows have a label, how many differ in `keys`, and how many differ in these or in `label`. #}
{% from "evaluate/hashing.sql" import row_hash %}
SELECT COUNT(*), COUNT(DISTINCT r.h), COUNT(DISTINCT {{ row_hash(["r.h" | sql, "r.label" | sql]) }})
FROM (
    {% call(source) scan(source, d.barrier()) %}
    SELECT {{ row_hash(keys) }} AS h, {{ label }} AS label FROM {{ source }} AS src{{ d.barrier() }}
    {% endcall %}
) AS r
WHERE r.label IS NOT NULL
