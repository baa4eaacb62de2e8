{# Returns: the `counts` of values, each with what follows from it: part, term, value, label, n, k, evidence, zeros,
            shared, normalised.
   Reads:   `counts` and sqlnb_state, through the `methods`, which are files in this folder.
   What a known value adds to a class's score is a sum of three, so no grid of values by classes is needed:
     the base     what any known value adds to that class. See bases.sql
     `shared`     what this value adds to every class. Only its first row has it, so a join meets it once
     `evidence`   what is added because the value was seen with that class. It is NULL if the value is pruned
   `zeros` counts factors of 0, which `evidence` leaves out. The first row of a value of the terms in `matched` also has
   its normalised spelling. #}
{% from "smooth/seen.sql" import seen with context %}
{% set value, no_number = "c.value" | sql, d.null(Family.FLOAT) %}
{% set classes = "(SELECT k.label, k.k FROM sqlnb_state AS k WHERE k.part = 'class')" %}
SELECT
    {{ d.as_text("'count'" | sql) }} AS part, c.term, c.value, c.label, c.n, c.k,
    c.evidence * c.weight AS evidence, {{ d.as_double("c.zeros" | sql) }} AS zeros,
    CASE WHEN c.k = c.first_k THEN c.shared * c.weight END AS shared,
{% if matched %}
    CASE WHEN c.k = c.first_k AND c.term IN ({{ matched | join }}) THEN {{ d.as_text(d.normalise_known(value, true)) }}
    END AS normalised
{% else %}
    {{ d.null(Family.TEXT) }} AS normalised
{% endif %}
FROM (
    SELECT
        c.*, COALESCE(k.k, -1) AS k,
{% if target_kind.every_row %}
        {# Every value has a row that is of no class. #}
        -1 AS first_k
{% else %}
        MIN(COALESCE(k.k, -1)) OVER (PARTITION BY c.term, {{ d.text_key(value) }}) AS first_k
{% endif %}
    FROM (
{% call d.joinable(["term", "value", "label", "n", "weight", "evidence", "zeros", "shared"]) %}
{% for method in methods %}
    {% from target_kind.template("smooth/" ~ method ~ ".sql") import of_counts with context %}
    {{ between(loop, "UNION ALL ") }}{{ of_counts(seen(method)) }}
    {% if pruned %}
    UNION ALL
    SELECT c.term, c.value, c.label, c.n, c.weight, {{ no_number }}, 0, {{ no_number }}
    FROM {{ seen(method, true) }} AS c
    {% endif %}
{% endfor %}
{% endcall %}
    ) AS c
    {{ d.matched_left_join() }} {{ d.keyed(classes, ["label"]) }} AS k ON {{ d.same_text("k.label", "c.label") }}
    {# That join may add the classes that no count matched. A plain test would let the planner change the join. #}
    WHERE COALESCE(c.term, 0) > 0
) AS c
