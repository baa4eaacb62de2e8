{# Returns: one row a class: label, n, shortfall, the prior that was `given` and the `learned` offset. If the `state` is
   `numbered`, k too. Gathering these by GROUP BY leaves a planner no join to get wrong.
   All the rows of a multi-label model are one more class here, whose k is -1. #}
{% macro by_class(state, numbered) -%}
(
    SELECT
        s.label, {% if numbered %}MAX(s.k) AS k, {% endif %}

        MAX(CASE WHEN s.part IN ('class', 'all') THEN s.n END) AS n,
        COALESCE(MAX(CASE WHEN s.part = 'shortfall' THEN s.n END), 0) AS shortfall,
        MAX(CASE WHEN s.part = 'prior' THEN s.weight END) AS given,
        COALESCE(MAX(CASE WHEN s.part = 'offset' THEN s.weight END), 0) AS learned
    FROM {{ state }} AS s
    WHERE s.part IN ('class', 'all', 'shortfall', 'prior', 'offset')
    GROUP BY s.label
    HAVING MAX(CASE WHEN s.part IN ('class', 'all') THEN 1 END) = 1
)
{%- endmacro %}
