{# Spark SQL. Nothing here depends on spark.sql.ansi.enabled. #}

{% macro fail(message) %}CAST(raise_error({{ message | text }}) AS INT){% endmacro %}

{# A regular expression written with ~ for the backslash, which no literal holds under all settings. #}
{% macro pattern(written) %}replace({{ written | text }}, '~', chr(92)){% endmacro %}

{# Spark pads CHAR(n) as it reads it. #}
{% macro read(x, type) %}{% if type.native.startswith("CHAR") %}rtrim({{ x }}){% else %}{{ x }}{% endif %}{% endmacro %}

{# Java would also read 1d, 2f and 0x1p3 as numbers. #}
{% macro text_as_double(x) -%}
CASE WHEN {{ x }} NOT RLIKE '[dDfFxX]'
    THEN COALESCE(TRY_CAST({{ x }} AS DOUBLE), TRY_CAST({{ d.trim_spaces(x) }} AS DOUBLE)) END
{%- endmacro %}
{% macro read_number(x, family) %}{{ x }}{% endmacro %}
{% macro is_string(x) %}(typeof({{ x }}) RLIKE '^(string|varchar|char)'){% endmacro %}

{% macro is_digits(text) %}{{ text }} RLIKE {{ own.pattern("^-?[1-9][0-9]*~z") }}{% endmacro %}

{# No type prints with an offset, so a string that has one stays as it is. #}
{% macro in_utc(text) %}{{ text }}{% endmacro %}

{% macro as_single(x) %}CAST({{ x }} AS FLOAT){% endmacro %}
{% macro rounded(x, digits) %}TRY_CAST(format_string('%.{{ digits - 1 }}e', {{ x }}) AS DOUBLE){% endmacro %}

{# The optimiser may move a cast ahead of the filter that guards it. #}
{% macro text_as_integer(x) %}TRY_CAST({{ x }} AS BIGINT){% endmacro %}
{% macro label_as(x, type) -%}
{% if type.family == Family.TEXT %}{{ x }}{% else %}TRY_CAST({{ x }} AS {{ dialect.native_type(type) }}){% endif %}
{%- endmacro %}

{# FLOOR returns a BIGINT, and raises for a double beyond it. #}
{% macro is_whole(x) %}{{ x }} % 1 = 0{% endmacro %}

{# Java prints 1.0E-5 for 1e-05, and before version 19 it may print a digit more than is needed. #}
{% macro double_text(x) -%}
CASE WHEN ABS({{ x }}) >= 1e-3 AND ABS({{ x }}) < 1e7 THEN CAST({{ x }} AS STRING)
    WHEN ABS({{ x }}) >= 1e-4 AND ABS({{ x }}) < 1e16
    THEN regexp_replace(CAST(CAST({{ x }} AS DECIMAL(38, 21)) AS STRING), '(?<![.])0+$', '')
    ELSE regexp_replace(CASE
    {%- for format in ("%.0e", "%.14e", "%.15e") %}
    WHEN CAST(format_string({{ format | text }}, {{ x }}) AS DOUBLE) = {{ x }}
        THEN format_string({{ format | text }}, {{ x }})
    {%- endfor %} ELSE format_string('%.16e', {{ x }}) END, '[.]?0*e', 'e') END
{%- endmacro %}
