{# ClickHouse. LENGTH, SUBSTR, LOWER and TRIM work on bytes there, and a list cannot be NULL. #}

{% macro fail(message) %}throwIf(1, {{ message | text }}){% endmacro %}

{# A String may hold any bytes. Those that are no text keep their words, and a hash keeps them apart from others. #}
{% macro valid(x) -%}
if(isValidUTF8({{ x }}), {{ x }}, toValidUTF8({{ x }}) || ' ' || hex(cityHash64({{ x }})))
{%- endmacro %}

{# A timestamp prints in its column's zone. A type without a native name is assumed for a column, or is that of text
   which sqlnb has put together from what it has read. #}
{% macro read(x, type) -%}
{% if type.native.startswith("DateTime") %}toTimeZone({{ x }}, 'UTC')
{%- elif type.family == Family.TEXT and not type.native %}{{ own.valid(d.as_text(x)) }}
{%- else %}{{ x }}{% endif %}
{%- endmacro %}

{% macro unmended(x, type) %}{{ x if type.native == "String" else d.printed(x, type) }}{% endmacro %}
{% macro printed(x, type) -%}
{% set text = x if type.native == "String" else d.as_text(x) %}
{{ own.valid(text) if type.native and type.family in (Family.TEXT, Family.OTHER) else text }}
{%- endmacro %}

{% macro in_steps(x, steps) -%}
{% if steps %}arrayMap(sqlnb_step -> {{ steps[-1]("sqlnb_step" | sql) }}, [{{ d.in_steps(x, steps[:-1]) }}])[1]
{%- else %}{{ x }}{% endif %}
{%- endmacro %}

{# Before 26.7, only the parser of JSON gives the nearest double. It wants digits on both sides of a point. #}
{% macro _parsed(text) -%}
{% set pointed = d.substitute(text, "^[+]?(-?)([0-9]*)[.]?([0-9]*)(.*)$", "$10$2.$30$4") %}
COALESCE(JSONExtract({{ d.substitute(pointed, "^(-?)0+([0-9])", "$1$2") }}, 'Nullable(Float64)'),
    toFloat64OrNull({{ text }}))
{%- endmacro %}
{% macro _number(text) -%}
CASE WHEN {{ d.matches(text, "^(?i:[-+]?(?:(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:e[-+]?[0-9]+)?|inf|infinity|nan))$") }}
    THEN {{ _parsed(text) }} END
{%- endmacro %}
{% macro text_as_double(x) %}{{ d.in_steps(d.trim_spaces(x), [_number]) }}{% endmacro %}
{% macro text_as_integer(x) -%}
CASE WHEN toString(toInt64OrNull({{ x }})) = {{ x }} THEN toInt64OrNull({{ x }}) END
{%- endmacro %}
{% macro read_number(x, family) -%}
{% if family == Family.INTEGER %}accurateCastOrNull({{ x }}, 'Int64')
{%- else %}{{ x if family == Family.DECIMAL else d.as_double(x) }}{% endif %}
{%- endmacro %}

{% macro is_string(x) %}match(toTypeName({{ x }}), 'String|Enum'){% endmacro %}

{# For a column whose type a statement learns only when it is run. #}
{% macro any_as_double(x) %}{{ d.as_double(x) }}{% endmacro %}
{% macro any_number_text(x) %}{{ d.exact_text(x) }}{% endmacro %}
{% macro any_text(x) -%}
if(toTypeName({{ x }}) LIKE '%DateTime%', toString(CAST({{ x }} AS Nullable(DateTime64(6, 'UTC')))),
    {{ own.valid(d.as_text(x)) }})
{%- endmacro %}

{% macro is_digits(text) %}{{ d.matches(text, "^-?[1-9][0-9]*$") }}{% endmacro %}
{% macro finite(x) %}isFinite({{ x }}){% endmacro %}

{# Two of these are quicker than one CASE, which copies its values one by one. #}
{% macro bounded(x) -%}
if({{ d.finite(x) }}, if(abs({{ x }}) <= 1e100, {{ x }}, sign({{ x }}) * 1e100), NULL)
{%- endmacro %}

{# Unlike a cast, this fails for no value. A branch of a CASE may be worked out for rows that do not take it. #}
{% macro number_text(x, family) -%}
{% if family == Family.INTEGER %}{{ d.as_text(x) }}
{%- elif family == Family.DECIMAL %}{{ d.exact_text(x) }}
{%- else %}{{ d.in_steps(d.as_double(x), [_float_text]) }}{% endif %}
{%- endmacro %}

{# ClickHouse prints the shortest digits too, but has an exponent only below 1e-6 and from 1e21, and pads none. #}
{% macro _float_text(x) -%}
{% set text = "toString(%s)" | safe | format(x) %}
{% set digits = d.substitute(d.substitute(text, "^(-?)0[.]0*|0+$", "$1"), "^(-?[0-9])([0-9]+)$", "$1.$2") %}
multiIf(NOT isFinite({{ x }}), NULL,
    {{ x }} = floor({{ x }}) AND abs({{ x }}) < 1e18, toString(accurateCastOrNull({{ x }}, 'Int64')),
    abs({{ x }}) >= 1e-4 AND abs({{ x }}) < 1e16, {{ text }},
    {{ text }} LIKE '%e%', {{ d.substitute(d.substitute(text, "e([0-9])", "e+$1"), "e-([0-9])$", "e-0$1") }},
    abs({{ x }}) < 1, {{ digits }} || if(abs({{ x }}) < 1e-5, 'e-06', 'e-05'),
    {{ digits }} || 'e+' || toString(length({{ text }}) - 1 - ({{ x }} < 0)))
{%- endmacro %}

{# A decimal prints without the zeros that end it, and its cast to a double may be off in the last place. #}
{% macro _exact(text) -%}
CASE WHEN {{ text }} NOT LIKE '0.0000%' AND {{ text }} NOT LIKE '-0.0000%' AND {{ text }} NOT LIKE '%e%' THEN {{ text }}
    ELSE {{ d.number_text(_parsed(text), Family.FLOAT) }} END
{%- endmacro %}
{% macro exact_text(x) %}{{ d.in_steps(d.as_text(x), [_exact]) }}{% endmacro %}

{# A Float32 prints as the shortest decimal that gives it back. #}
{% macro _shortest(x) -%}
CASE WHEN toFloat32({{ x }}) = {{ x }} AND isFinite({{ x }})
    THEN JSONExtract(toString(toFloat32({{ x }})), 'Nullable(Float64)') ELSE {{ x }} END
{%- endmacro %}
{% macro as_printed(x) %}{{ d.in_steps(d.as_double(x), [_shortest]) }}{% endmacro %}

{% macro in_utc(text) -%}
replaceRegexpOne(toString(parseDateTime64BestEffortOrNull({{ text }}, 6, 'UTC')), '[.]0+$|([.].*?)0+$', '\\1')
{%- endmacro %}

{% macro label_as(x, type) -%}
{% if type.native.startswith("DateTime") and type.engine == dialect.engine -%}
CAST(toDateTime64({{ x }}, 9, 'UTC') AS {{ dialect.native_type(type) }})
{%- elif type.family == Family.FLOAT or (type.family == Family.DECIMAL and type.engine != dialect.engine) -%}
CAST(JSONExtract({{ x }}, 'Nullable(Float64)') AS {{ dialect.native_type(type) }})
{%- else %}CAST({{ x }} AS {{ dialect.native_type(type) }}){% endif %}
{%- endmacro %}

{% macro md5(x) %}lower(hex(MD5({{ x }}))){% endmacro %}
{% macro digest(x) %}cityHash64({{ x }}){% endmacro %}
{% macro find(needle, text) %}position({{ text }}, {{ needle }}){% endmacro %}
{% macro split_part(text, separator, n) -%}
splitByString({{ separator }}, {{ own.or_empty(text) }})[{{ n }}]
{%- endmacro %}
{% macro start_of(x, length) %}substringUTF8({{ x }}, 1, {{ length }}){% endmacro %}

{# For a function that gives a list, and so takes no NULL. #}
{% macro or_empty(text) %}ifNull({{ text }}, ''){% endmacro %}
