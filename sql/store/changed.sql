{# Returns: a condition on a model table's rows. It leaves out the counts and evidence of `terms`, but for those of some
   `values`, and the spellings of `features`, but for some normalised `spellings`. #}
{% macro only(numbers, wanted) -%}
(term NOT IN ({{ (numbers or [0]) | join }}){% if wanted %} OR {{ d.is_listed("value" | sql, wanted) }}{% endif %})
{%- endmacro %}
CASE WHEN part IN ('count', 'evidence') THEN value IS NULL OR {{ only(terms, values) }}
    WHEN part = 'spelling' THEN {{ only(features, spellings) }}
    ELSE part <> 'rest' END
