{# Expressions that several statements share. #}

{# Additive smoothing: `n` out of `total`, over `size` possible values. 0/0 is 1/size. #}
{% macro smoothed(n, total, size, alpha) -%}
{% set n, total, size, alpha = n | sql, total | sql, size | sql, alpha | sql %}
COALESCE(({{ n }} + {{ alpha }}) / NULLIF({{ total }} + {{ size }} * {{ alpha }}, 0), {{ 1 | double }} / {{ size }})
{%- endmacro %}

{# ln(p) in two parts, so that a factor of 0 is counted and does not swallow the other factors. #}
{% macro log_of(p) -%}
CASE WHEN {{ p | sql }} > 0 THEN {{ d.ln() }}({{ p | sql }}) ELSE {{ 0 | double }} END
{%- endmacro %}
{% macro zeros_of(p) %}CASE WHEN {{ p | sql }} > 0 THEN 0 ELSE 1 END{% endmacro %}

{# How ln(0) is shown: finite on every engine, and below every real score. #}
{% macro impossible() %}{{ -1e300 | double }}{% endmacro %}
{% macro shown_log(p) -%}
CASE WHEN {{ p | sql }} > 0 THEN {{ d.ln() }}({{ p | sql }}) ELSE {{ impossible() }} END
{%- endmacro %}

{# The log of a normal density, from the columns of smooth/densities.sql. The difference of two also has a `slope`.
   It is not written as a square: DuckDB gives all squares one hash, and then compares each with every other. #}
{% macro log_density(x, peak, mean, scale, slope=none) -%}
{% if slope %}({{ peak }} - ({{ x }} - {{ mean }}) * ({{ scale }} * ({{ x }} - {{ mean }}) - {{ slope }}))
{%- else %}({{ peak }} - ({{ x }} - {{ mean }}) * {{ scale }} * ({{ x }} - {{ mean }})){% endif %}
{%- endmacro %}

{# The same from the row `e` of a model's evidence. #}
{% macro stored_density(model, x) -%}
{% set fields = [] -%}
{% for name in model.spec.target_kind.density %}{% do fields.append(("e." ~ name) | sql) %}{% endfor %}
{{ log_density(x, *fields) }}
{%- endmacro %}

{# A class's variance, from its `n` values and their `m2`. smooth/gaussians.sql explains it, and has the row `c`. #}
{% macro variance(n, m2, made_up) -%}
{% set n, m2, made_up = n | sql, m2 | sql, made_up | sql %}
{% set rows %}({{ n }} * {{ made_up }}){% endset %}
{% set least %}c.overall / CASE WHEN {{ rows }} > 1 THEN {{ rows }} * {{ rows }} ELSE 1 END{% endset %}
CASE
    WHEN COALESCE({{ n }}, 0) = 0 THEN c.overall
    WHEN {{ made_up }} > 0 AND {{ m2 }} / {{ n }} < {{ least }} THEN {{ least }}
    ELSE {{ m2 }} / {{ n }}
END + {{ 1e-9 | double }} * c.overall
{%- endmacro %}

{# A constant column has no density. Nor has one that varies only by rounding, or too little to divide by. #}
{% macro has_density() %}SQRT(g.overall) > {{ 2e-16 | double }} * g.magnitude + {{ 1e-40 | double }}{% endmacro %}

{% macro parabola(x, a, b, c) %}(({{ a }} * {{ x }} + {{ b }}) * {{ x }} + {{ c }}){% endmacro %}

{# What each token counts in a document of this length. #}
{% macro token_amount(length, power) -%}
{% if power %}POWER({{ d.as_double(d.greatest([length, 1])) }}, {{ (-power) | double }}){% else %}1{% endif %}
{%- endmacro %}

{% macro times(amount, x) %}({{ amount }} * {{ x }}){% endmacro %}
{% macro if_present(cell, x) %}CASE WHEN {{ cell }} IS NOT NULL THEN {{ x }} END{% endmacro %}
{% macro not_negative(x, message) %}CASE WHEN {{ x }} < 0 THEN {{ d.fail(message) }} ELSE {{ x }} END{% endmacro %}
{% macro valid_weight(w) %}({{ w }} >= 0 AND {{ w }} <= {{ 1e100 | double }}){% endmacro %}

{# The last columns of counts that have no moments, and of evidence that have no density. #}
{% macro no_moments() %}{{ d.null(Family.FLOAT) }} AS mean, {{ d.null(Family.FLOAT) }} AS m2{% endmacro %}
{% macro no_density() %}{{ d.null(Family.FLOAT) }} AS mean, {{ d.null(Family.FLOAT) }} AS scale{% endmacro %}
{% macro no_value() %}{{ d.null(Family.TEXT) }} AS value{% endmacro %}

{# A SELECT of `columns` from a relation, with NULL for those that are not `present` there. #}
{% macro padded(relation, present, columns) %}
SELECT {% for name, family in columns.items() %}{{ between(loop, ", ") }}
    {%- if name in present %}r.{{ name | sql }}{% else %}{{ d.null(family) }} AS {{ name | sql }}{% endif %}
{%- endfor %}

FROM {{ relation | sql }} AS r
{% endmacro %}

{# Class k's probability, times a number that all classes share. It is not kept as a column, which would halve the
   classes that an engine's limit on columns allows. #}
{% macro unnormalised(k) %}{{ d.exp(("r.evidence" ~ k ~ " - r.best") | sql) }}{% endmacro %}

{# The least number that ties with `most`, to within rounding. #}
{% macro tied_with(most) -%}
{{ most | sql }} - {{ 1e-14 | double }} * ABS({{ most | sql }}) - {{ 1e-12 | double }}
{%- endmacro %}

{# Whether the probability `p` is at least `level`. Rounding errs in the odds, so less is allowed for near 1. #}
{% macro reaches(p, level) %}{{ p | sql }} >= {{ (level - 1e-12 * level * (1 - level)) | double }}{% endmacro %}

{# A macro that takes a list, of the columns <prefix>0, <prefix>1 and so on. #}
{% macro of_each(macro, prefix, classes) -%}
{% set xs = [] %}{% for k in classes %}{% do xs.append((prefix ~ k) | sql) %}{% endfor %}{{ macro(xs) }}
{%- endmacro %}
