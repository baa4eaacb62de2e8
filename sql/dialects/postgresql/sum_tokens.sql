{# sum_tokens.sql, with no join to the tokens: the planner may turn one round and scan the vocabulary for every row.
   The vocabulary is gathered once into a jsonb object, which gives each token's place in the arrays of weights. #}
{% from "formulas.sql" import token_amount %}
LEFT JOIN LATERAL (
    WITH sqlnb_known AS MATERIALIZED (
        SELECT jsonb_object_agg(w.value, w.place) AS places{% for name in columns %}, array_agg(w.{{ name }}) AS {{ name }}{% endfor %}

        FROM (SELECT w.*, ROW_NUMBER() OVER () AS place FROM ({{ lookup }}) AS w) AS w
    )
    SELECT {% for name in columns %}{{ between(loop, ",") }}
        SUM((SELECT k.{{ name }} FROM sqlnb_known AS k)[t.place]) * {{ token_amount("COUNT(*)" | sql, length_power) }} AS {{ name }}
    {%- endfor %}

    FROM (
        SELECT CAST((SELECT k.places FROM sqlnb_known AS k) -> t.token AS INTEGER) AS place FROM {{ d.items(tokens) }} AS t OFFSET 0
    ) AS t
) AS {{ alias }} ON true
