{# Trino. In its patterns $ also matches before a last line break, so \z is used. #}

{% macro fail(message) %}CAST(fail({{ message | text }}) AS INTEGER){% endmacro %}

{% macro read(x, type) -%}
{% if type.native.startswith("char") %}rtrim({{ d.as_text(x) }})
{%- elif type.native.startswith("timestamp") and type.native.endswith("zone") -%}
CAST({{ x }} AT TIME ZONE 'UTC' AS {{ type.native.partition(" ")[0] | sql }})
{%- elif type.native.startswith("timestamp") %}CAST({{ x }} AS {{ type.native | sql }})
{%- else %}{{ x }}{% endif %}
{%- endmacro %}

{# These types have no cast to text. #}
{% macro printed(x, type) -%}
{% if type.native == "varbinary" %}to_hex({{ x }})
{%- elif type.family == Family.LIST or type.native.startswith(("array", "map", "row", "json")) -%}
json_format(CAST({{ x }} AS JSON))
{%- else %}{{ d.as_text(x) }}{% endif %}
{%- endmacro %}

{% macro in_steps(x, steps) -%}
{% if steps %}transform(ARRAY[{{ d.in_steps(x, steps[:-1]) }}], sqlnb_step -> {{ steps[-1]("sqlnb_step" | sql) }})[1]
{%- else %}{{ x }}{% endif %}
{%- endmacro %}

{# Java would also read 1d, 2f and 0x1p3 as numbers. #}
{% macro _number(text) -%}
CASE WHEN regexp_like({{ text }}, '^[-+.0-9eE]+\z') THEN TRY_CAST({{ text }} AS DOUBLE)
    WHEN regexp_like({{ text }}, '(?i)^[-+]?(inf|infinity|nan)\z') THEN nan() END
{%- endmacro %}
{% macro text_as_double(x) %}{{ d.in_steps(d.trim_spaces(x), [_number]) }}{% endmacro %}
{% macro text_as_integer(x) %}TRY_CAST({{ x }} AS BIGINT){% endmacro %}
{% macro is_string(x) %}(typeof({{ x }}) LIKE '%char%'){% endmacro %}
{% macro is_digits(text) %}regexp_like({{ text }}, '^-?[1-9][0-9]*\z'){% endmacro %}
{% macro finite(x) %}is_finite({{ x }}){% endmacro %}

{% macro _float_text(x) -%}
CASE WHEN {{ d.is_whole(x) }} AND ABS({{ x }}) < 1e18 THEN {{ d.as_text(d.as_integer(x)) }}
    WHEN is_finite({{ x }}) THEN {{ d.double_text(x) }} END
{%- endmacro %}
{% macro number_text(x, family) -%}
{% if family == Family.INTEGER %}{{ d.as_text(x) }}
{%- elif family == Family.DECIMAL %}{{ d.in_steps(x, [d.exact_text]) }}
{%- else %}{{ d.in_steps(d.as_double(x), [_float_text]) }}{% endif %}
{%- endmacro %}

{# Java prints 1.0E-5 for 1e-05, and before version 19 it may print a digit more than is needed. #}
{% macro double_text(x) -%}
{% set shortest -%}
filter(transform(ARRAY['%.0e', '%.14e', '%.15e', '%.16e'], f -> format(f, {{ x }})),
    t -> CAST(t AS DOUBLE) = {{ x }})[1]
{%- endset %}
CASE WHEN ABS({{ x }}) >= 1e-3 AND ABS({{ x }}) < 1e7 THEN format('%s', {{ x }})
    WHEN ABS({{ x }}) >= 1e-4 AND ABS({{ x }}) < 1e16 THEN rtrim(format('%.21f', {{ x }}), '0')
    ELSE regexp_replace({{ shortest }}, '[.]?0*e', 'e') END
{%- endmacro %}

{% macro _shortest(x) -%}
COALESCE(CASE WHEN is_finite({{ x }}) THEN element_at(filter(
    transform(ARRAY['%.5e', '%.6e', '%.7e', '%.8e'], f -> CAST(format(f, {{ x }}) AS DOUBLE)),
    v -> CAST(v AS REAL) = {{ x }}), 1) END, {{ x }})
{%- endmacro %}
{% macro as_printed(x) %}{{ d.in_steps(d.as_double(x), [_shortest]) }}{% endmacro %}

{% macro in_utc(text) -%}
{% set instant %}TRY(from_iso8601_timestamp_nanos(replace({{ text }}, ' ', 'T'))) AT TIME ZONE 'UTC'{% endset %}
{{ d.trim_fraction(d.as_text("CAST(%s AS TIMESTAMP(6))" | safe | format(instant))) }}
{%- endmacro %}

{# The optimiser may move a cast ahead of the filter that guards it. #}
{% macro label_as(x, type) -%}
{% set own_type = type.engine == dialect.engine %}
{% if own_type and type.native.startswith("timestamp") and type.native.endswith("zone") -%}
with_timezone(TRY_CAST({{ x }} AS {{ type.native.partition(" ")[0] | sql }}), 'UTC')
{%- elif type.family in (Family.TEXT, Family.OTHER) %}{{ d.as_text(x) }}
{%- else %}TRY_CAST({{ x }} AS {{ dialect.native_type(type) }}){% endif %}
{%- endmacro %}

{% macro md5(x) %}lower(to_hex(md5(to_utf8({{ x }})))){% endmacro %}
{% macro digest(x) %}xxhash64(to_utf8({{ x }})){% endmacro %}
{% macro find(needle, text) %}strpos({{ text }}, {{ needle }}){% endmacro %}
