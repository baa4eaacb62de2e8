{# Returns: one row a label, as smooth/priors.sql has for each class. The evidence is the log odds.
            The offset that --auto learned for all rows is added to that of each label.
   Reads:   state. #}
{% from "common/formulas.sql" import impossible, log_of, smoothed, zeros_of %}
{% from "multilabel/rest.sql" import rest %}
{% from "smooth/by_class.sql" import by_class %}
{% macro share(n, given) -%}
CASE k.kind
    WHEN 'smoothed' THEN {{ smoothed(n, "k.total", "2", "k.alpha") }}
    WHEN 'empirical' THEN {{ n | sql }} / k.total
    WHEN 'uniform' THEN {{ 0.5 | double }}
    ELSE {{ given | sql }}
END
{%- endmacro %}
SELECT
    k.label, {% if numbered is defined %}k.k, {% endif %}k.kind, k.probability,
    {{ log_of("k.probability") }} - {{ log_of("k.rest") }} + k.learned + k.learned_for_all
{% if not zeros | default(false) %}
        {# A label that every row has may be certain, though the model counts no factors of 0. #}
        - {{ zeros_of("k.rest") }} * {{ impossible() }}
{% endif %}
        AS evidence,
    {{ zeros_of("k.probability") }}{% if zeros | default(false) %} - {{ zeros_of("k.rest") }}{% endif %} AS zeros
FROM (
    SELECT
        k.*, {{ share("k.n", "COALESCE(k.given, 0)") }} AS probability,
        {{ share(rest("k.total", "k.n"), "1 - COALESCE(k.given, 0)") }} AS rest
    FROM (
        SELECT
            k.*, p.kind, p.alpha, MAX(k.n) OVER () AS total,
            MAX(CASE WHEN k.label = {{ target_kind.every_row | text }} THEN k.learned END) OVER () AS learned_for_all
        FROM {{ by_class(state, numbered is defined) }} AS k
        JOIN {{ state }} AS p ON p.part = 'priors'
    ) AS k
    WHERE k.label <> {{ target_kind.every_row | text }}
) AS k
