{# Returns: more of a WITH clause, which ends in sqlnb_softmax: the scores, the `best` of them, `tied` and `total`.
   A class's probability is its `unnormalised`, exp(score - best), over that total.
   If there are `zeros`, only the classes with the fewest factors of 0 compete, and score<k> shows the others as
   ln 0. #}
{% from "common/formulas.sql" import impossible, of_each, tied_with, unnormalised %}
{% if zeros %}
sqlnb_possible AS (
    SELECT {% for name in carry %}r.{{ name }}, {% endfor %}
    {%- for k in classes %}{{ between(loop, ",") }}
        CASE WHEN r.zeros{{ k }} <= r.fewest THEN r.evidence{{ k }} ELSE {{ impossible() }} END AS evidence{{ k }},
        CASE WHEN r.zeros{{ k }} > 0 THEN {{ impossible() }} ELSE r.evidence{{ k }} END AS score{{ k }}
    {%- endfor %}

    FROM (
        SELECT r.*, {{ of_each(d.least, "r.zeros", classes) }} AS fewest FROM sqlnb_scores AS r{{ barrier }}
    ) AS r{{ barrier }}
),
{% endif %}
sqlnb_softmax AS (
    SELECT r.*, {{ tied_with("r.best") }} AS tied,
        {{ d.sum_all(classes | map("each", unnormalised) | list) }} AS total
    FROM (
        SELECT r.*, {{ of_each(d.greatest, "r.evidence", classes) }} AS best
        FROM {{ ("sqlnb_possible" if zeros else "sqlnb_scores") | sql }} AS r{{ barrier }}
    ) AS r{{ barrier }}
)
