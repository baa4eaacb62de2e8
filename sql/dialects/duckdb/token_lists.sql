{# Tokens in a view on DuckDB, where a filter on the rows cannot pass a GROUP BY, and a LATERAL subquery copies
   the whole document for each token. The vocabulary is one row of lists, in which each row looks up its own
   tokens. #}
{% from "common/formulas.sql" import token_amount %}

{% macro _slot(key, size) -%}
CAST(hash({{ key | sql }} COLLATE "binary") >> 1 AS BIGINT) % {{ size | sql }}
{%- endmacro %}

{# One row: each of `columns` as a list, and `buckets`, a hash table of each value's position in those lists. #}
{% macro join(relation, alias, columns) -%}
CROSS JOIN (
    WITH sqlnb_lists AS MATERIALIZED (
        SELECT list(value) AS keys{% for name in columns %}, list({{ name }}) AS {{ name }}{% endfor %}

        FROM ({{ relation }})
    )
    SELECT * EXCLUDE (keys) FROM sqlnb_lists, (
        SELECT list(bucket ORDER BY slot ASC) AS buckets
        FROM (SELECT unnest(range(len(keys))) AS slot FROM sqlnb_lists)
        LEFT JOIN (
            SELECT {{ _slot("key", "size") }} AS slot, map(list(key), list(i)) AS bucket
            FROM (SELECT unnest(keys) AS key, generate_subscripts(keys, 1) AS i, len(keys) AS size FROM sqlnb_lists)
            GROUP BY slot
        ) USING (slot)
    )
) AS {{ alias }}
{%- endmacro %}

{% macro sum(tokens, alias, column, length_power) -%}
{% set bucket %}{{ alias }}.buckets[{{ _slot("t", "len(" ~ alias ~ ".buckets)") }} + 1]{% endset %}
list_sum(list_select({{ alias }}.{{ column }}, list_filter(
    list_transform({{ tokens }}, lambda t: {{ bucket }}[t COLLATE "binary"]), lambda i: i IS NOT NULL
))) * {{ token_amount(d.list_length(tokens), length_power) }}
{%- endmacro %}
