{# Returns: term, value and effect<axis>_<k>, for each known value of the combinations `terms`, each of so many `axes`,
   and each of the `classes`.
   An effect is the evidence for class k against the first, or for a label against its rest, that a row would lose, on
   average, if that axis alone took its part from another training row. Combinations that were never seen have no
   evidence.
   The rows of term, value, k, evidence, shared and n are the model's, unless they are given as `counted`. #}
{% set axes, target_kind = range(axes), model.spec.target_kind %}
{% set beside = ("WHEN 0 THEN -e.evidence" if target_kind.relative else "WHEN -1 THEN e.shared") | sql %}
{% set parted = d.concat(["REPLACE(c.value, %s, %s)" | format(" | " | text, " & " | text) | safe | sql,
    (" & " * axes | length) | text]) %}
SELECT v.term, v.value
{%- for i in axes %}{% for k in classes %},
    v.evidence{{ k }} - SUM(v.share{{ i }} * v.evidence{{ k }}) OVER (
        PARTITION BY v.term{% for other in axes if other != i %}, v.part{{ other }}{% endfor %}
    ) AS effect{{ i }}_{{ k }}
{%- endfor %}{% endfor %}

FROM (
    SELECT v.*
    {%- for i in axes %},
        SUM(v.n) OVER (PARTITION BY v.term, v.part{{ i }}) / SUM(v.n) OVER (PARTITION BY v.term) AS share{{ i }}
    {%- endfor %}

    FROM (
        SELECT c.*
        {%- for i in axes %}, {{ d.text_key(d.as_text(d.split_part(parted, " & " | text, i + 1))) }} AS part{{ i }}
        {%- endfor %}

        FROM (
            SELECT e.term, e.value, {{ target_kind.overall }}(e.n) AS n
            {%- for k in classes %},
                SUM(CASE e.k WHEN {{ k }} THEN e.evidence {{ beside }} ELSE 0 END) AS evidence{{ k }}
            {%- endfor %}

{% if counted %}
            FROM ({{ counted }}) AS e
{% else %}
            FROM {{ model.relation }} AS e
            WHERE e.part = 'count' AND e.term IN ({{ terms | join }}) AND e.evidence IS NOT NULL
{% endif %}
            GROUP BY e.term, e.value
        ) AS c{{ d.barrier() }}
    ) AS v
) AS v
