{# MySQL, and what MariaDB shares with it. #}

{# No function raises an error, but an overflow quotes its expression. It would show a hex literal as hex. #}
{% macro fail(message) -%}
CAST(EXP(1000 + LENGTH({{ dialect.legible(message) }})) AS SIGNED)
{%- endmacro %}

{% macro as_text(x) %}(CAST({{ x }} AS CHAR CHARACTER SET utf8mb4) COLLATE {{ dialect.collation }}){% endmacro %}
{% macro null(family) -%}
{{ d.as_text("NULL" | sql) if family == Family.TEXT else own.as_family("NULL" | sql, family) }}
{%- endmacro %}
{% macro as_family(x, family) -%}
{{ d.as_text(x) if family == Family.TEXT
    else "CAST(%s AS %s)" | safe | format(x, dialect.type(family)) | sql }}
{%- endmacro %}

{# An sql_mode can bring CHAR's padding back. Bytes that are no text would be lost in a conversion.
   A TIMESTAMP is read in the server's time zone, whatever the session's. #}
{% macro read(x, type) -%}
{% if type.native == "CHAR" %}RTRIM({{ x }})
{%- elif type.native == "BIT" %}CAST({{ x }} AS UNSIGNED)
{%- elif type.native == "BINARY" %}HEX({{ x }})
{%- elif type.zone is defined %}CASE WHEN UNIX_TIMESTAMP({{ x }}) > 0 THEN CONVERT_TZ(
    TIMESTAMP '1970-01-01 00:00:00' + INTERVAL UNIX_TIMESTAMP({{ x }}) SECOND, '+00:00', {{ dialect.string(type.zone) }}
) ELSE {{ x }} END
{%- else %}{{ x }}{% endif %}
{%- endmacro %}

{% macro label_as(x, type) -%}
{% if type.family == Family.BOOLEAN %}({{ x }} = {{ "true" | text }})
{%- elif type.native == "BIT" %}CAST({{ x }} AS UNSIGNED)
{%- elif type.native == "JSON" %}CAST({{ x }} AS JSON)
{%- elif type.family in (Family.TEXT, Family.LIST, Family.OTHER)
    or dialect.native_type(type) == dialect.type(Family.TEXT) %}{{ x }}
{%- else %}CAST({{ x }} AS {{ dialect.native_type(type) }}){% endif %}
{%- endmacro %}

{% macro regex(pattern) %}{{ pattern | text }}{% endmacro %}

{# There is no NaN or infinity. #}
{% macro finite(x) %}{{ x }} IS NOT NULL{% endmacro %}
{% macro bounded(x) %}GREATEST(LEAST({{ x }}, {{ 1e100 | double }}), {{ -1e100 | double }}){% endmacro %}

{# The inner cast drops the zeros of ZEROFILL. #}
{% macro integer_text(x) %}{{ d.as_text(d.as_integer(x)) }}{% endmacro %}
{% macro decimal_text(x) -%}
REGEXP_REPLACE({{ d.as_text(x) }}, {{ own.regex("^0+(?=[0-9])") }}, {{ "" | text }})
{%- endmacro %}
{% macro is_digits(text) %}{{ text }} REGEXP {{ own.regex("^-?[1-9][0-9]*\\z") }}{% endmacro %}

{# `group_by_one_key` hands a decimal over as a string, which any arithmetic would make a double. #}
{% macro exact_text(x) -%}
{% set digits = d.decimal_digits(x) %}
CASE WHEN {{ digits }} NOT LIKE '%.%' OR {{ d.is_long(digits) }} THEN {{ digits }}
    ELSE {{ d.number_text(x, Family.FLOAT) }} END
{%- endmacro %}

{# No type prints with an offset, so a string that has one stays as it is. #}
{% macro in_utc(text) %}{{ text }}{% endmacro %}

{% macro as_single(x) %}CAST({{ x }} AS FLOAT){% endmacro %}

{# The shortest digits that read back as the same double. MySQL's CAST rounds them to fit 22 characters. #}
{% macro shortest(x) -%}
SUBSTRING_INDEX(SUBSTRING({{ d.as_text("JSON_ARRAY(%s)" | safe | format(x)) }}, 2), ']', 1)
{%- endmacro %}

{# The engine writes 1e18 and 0.000015 where Python writes 1e+18 and 1.5e-05. #}
{% macro double_text(x) -%}
{% set printed = own.shortest(x) %}
{% set decimals %}SUBSTRING_INDEX({{ printed }}, '.', -1){% endset %}
{% set digits %}TRIM(LEADING '0' FROM {{ decimals }}){% endset %}
CASE WHEN ABS({{ x }}) >= 1e16 THEN REPLACE({{ printed }}, 'e', 'e+')
    WHEN ABS({{ x }}) < 1e-4 AND ABS({{ x }}) >= 1e-15 THEN CONCAT(
        LEFT('-', {{ x }} < 0), TRIM(TRAILING '.' FROM INSERT(CONCAT({{ digits }}, '.'), 2, 0, '.')),
        'e-', LPAD(LENGTH({{ decimals }}) - LENGTH({{ digits }}) + 1, 2, '0'))
    ELSE {{ printed }} END
{%- endmacro %}

{# A cast of anything else is 0, or under a strict sql_mode an error. So is one beyond 1e308. #}
{% macro text_as_double(x) -%}
{% set space = "[" ~ dialect.spaces ~ "]*" %}
CASE WHEN {{ x }} REGEXP {{ own.regex(
    "^" ~ space ~ "[-+]?(([0-9]{1,200}[.]?[0-9]*|[.][0-9]+)([eE](-[0-9]+|[+]?0*[0-9]{1,2}))?"
    "|[0-9]([.][0-9]*)?[eE][+]?([12][0-9][0-9]|30[0-7]))" ~ space ~ "$"
) }}
    THEN {{ d.as_double("IF(ORD(%s) BETWEEN 43 AND 57 AND ORD(RIGHT(%s, 1)) BETWEEN 43 AND 57, %s, %s)"
        | safe | format(x, x, x, d.trim_spaces(x))) }} END
{%- endmacro %}

{# Numbers and times have the character set of bytes. #}
{% macro is_string(x) %}(CHARSET({{ x }}) <> 'binary'){% endmacro %}
{% macro read_number(x, family) -%}
{% if family == Family.INTEGER %}CASE WHEN {{ d.is_whole(x) }} THEN {{ x }} + 0 END{% else %}{{ x }}{% endif %}
{%- endmacro %}

{% macro concat(parts) %}CONCAT({{ parts | join }}){% endmacro %}

{% macro split_part(text, separator, n) -%}
SUBSTRING_INDEX(SUBSTRING_INDEX({{ text }}, {{ separator }}, {{ n }}), {{ separator }}, -1)
{%- endmacro %}

{# MySQL 9.6 has no MD5. #}
{% macro md5(x) %}SHA2({{ x }}, 256){% endmacro %}
{% macro digest(x) %}UNHEX(SHA2({{ x }}, 256)){% endmacro %}

{# A string of unbounded length cannot be indexed. A short one stands for itself, and never for a hash. #}
{% macro text_key(x) -%}
LEFT(IF(OCTET_LENGTH({{ x }}) < 32, CAST({{ x }} AS BINARY), {{ d.digest(x) }}), 32)
{%- endmacro %}
