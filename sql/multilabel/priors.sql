{# Returns: one row a label, as smooth/priors.sql has for each class. The evidence is the log odds.
            The offset that --auto learned for all rows is added to that of each label.
   Reads:   state. #}
{% from "common/formulas.sql" import impossible, log_of, smoothed, zeros_of %}
{% from "multilabel/rest.sql" import rest %}
{% from "smooth/by_class.sql" import by_class %}
{% macro share(n, given) -%}
CASE c.kind
    WHEN 'smoothed' THEN {{ smoothed(n, "c.total", "2", "c.alpha") }}
    WHEN 'empirical' THEN {{ n | sql }} / c.total
    WHEN 'uniform' THEN {{ 0.5 | double }}
    ELSE {{ given | sql }}
END
{%- endmacro %}
SELECT
    c.label, {% if numbered is defined %}c.k, {% endif %}c.kind, c.probability,
    {{ log_of("c.probability") }} - {{ log_of("c.rest") }} + c.learned + c.learned_for_all
{% if not zeros | default(false) %}
        {# A label that every row has may be certain, though the model counts no factors of 0. #}
        - {{ zeros_of("c.rest") }} * {{ impossible() }}
{% endif %}
        AS evidence,
    {{ zeros_of("c.probability") }}{% if zeros | default(false) %} - {{ zeros_of("c.rest") }}{% endif %} AS zeros
FROM (
    SELECT
        c.*, {{ share("c.n", "COALESCE(c.given, 0)") }} AS probability,
        {{ share(rest("c.total", "c.n"), "1 - COALESCE(c.given, 0)") }} AS rest
    FROM (
        SELECT
            c.*, p.kind AS kind, p.alpha AS alpha, MAX(c.n) OVER () AS total,
            MAX(CASE WHEN c.label = {{ target_kind.every_row | text }} THEN c.learned END) OVER () AS learned_for_all
        FROM {{ by_class(state, numbered is defined) }} AS c
        JOIN {{ state }} AS p ON p.part = 'priors'
    ) AS c
    WHERE c.label <> {{ target_kind.every_row | text }}
) AS c
