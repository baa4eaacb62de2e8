{# Expressions that several statements share. #}

{# Additive smoothing: `n` out of `total`, over `size` possible values. 0/0 is 1/size. #}
{% macro smoothed(n, total, size, alpha) -%}
COALESCE(({{ n | sql }} + {{ alpha | sql }}) / NULLIF({{ total | sql }} + {{ size | sql }} * {{ alpha | sql }}, 0), {{ 1 | double }} / {{ size | sql }})
{%- endmacro %}

{# ln(p) in two parts, so that a factor of 0 is counted and does not swallow the other factors. #}
{% macro log_of(p) %}CASE WHEN {{ p | sql }} > 0 THEN LN({{ p | sql }}) ELSE {{ 0 | double }} END{% endmacro %}
{% macro zeros_of(p) %}CASE WHEN {{ p | sql }} > 0 THEN 0 ELSE 1 END{% endmacro %}

{# How ln(0) is shown: finite on every engine, and below every real score. #}
{% macro impossible() %}{{ -1e300 | double }}{% endmacro %}
{% macro shown_log(p) %}CASE WHEN {{ p | sql }} > 0 THEN LN({{ p | sql }}) ELSE {{ impossible() }} END{% endmacro %}

{# The log of a normal density, from the columns of methods/gaussian.sql.
   It is not written as a square: DuckDB gives all squares one hash, and then compares each with every other. #}
{% macro log_density(x, weight, mean, scale) -%}
({{ weight }} - ({{ x }} - {{ mean }}) * {{ scale }} * ({{ x }} - {{ mean }}))
{%- endmacro %}

{# What each token counts in a document of this length. #}
{% macro token_amount(length, power) -%}
{% if power %}POWER({{ d.as_double(d.greatest([length, 1])) }}, {{ (-power) | double }}){% else %}1{% endif %}
{%- endmacro %}

{% macro times(amount, x) %}({{ amount }} * {{ x }}){% endmacro %}
{% macro if_present(cell, x) %}CASE WHEN {{ cell }} IS NOT NULL THEN {{ x }} END{% endmacro %}
{% macro not_negative(x, message) %}CASE WHEN {{ x }} < 0 THEN {{ d.fail(message) }} ELSE {{ x }} END{% endmacro %}
{% macro valid_weight(w) %}({{ w }} >= 0 AND {{ w }} <= {{ 1e100 | double }}){% endmacro %}

{# The last columns of counts that have no moments, and of weights that have no density. #}
{% macro no_moments() %}{{ d.null(Family.FLOAT) }} AS mean, {{ d.null(Family.FLOAT) }} AS m2{% endmacro %}
{% macro no_density() %}{{ d.null(Family.FLOAT) }} AS mean, {{ d.null(Family.FLOAT) }} AS scale{% endmacro %}
