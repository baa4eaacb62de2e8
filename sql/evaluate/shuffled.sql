{# Returns: the input's rows with sqlnb_number, which looks random but is the same on every run.
   Rows that are equal in `group` share a number. Else each has its own, from its `position` or, where rows have no
   lasting order, from a hash of their `contents`. Cubing it keeps a sorted table from showing through. #}
{% from "evaluate/hashing.sql" import row_hash %}
{% set prime = 2147483647 %}
{% set serial -%}
{% if group %}DENSE_RANK() OVER (ORDER BY {{ row_hash(group) }})
{%- elif position %}{{ position }}
{%- else %}ROW_NUMBER() OVER (ORDER BY {{ row_hash(contents) }}){% endif %}
{%- endset %}
SELECT
    {{ columns | join }},
    src.sqlnb_serial * src.sqlnb_serial % {{ prime }} * src.sqlnb_serial % {{ prime }} AS sqlnb_number
FROM (
    {% call(source) scan(source, d.barrier()) %}
    SELECT src.*, ({{ d.as_integer(serial) }} % {{ prime }} * 1103515245 + 12345) % {{ prime }} AS sqlnb_serial
    FROM {{ source }} AS src{{ d.barrier() }}
    {% endcall %}
) AS src{{ d.barrier() }}
