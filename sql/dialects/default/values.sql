{# Macros in the most widely shared SQL. An engine's file replaces those that differ.
   Templates, and the macros here, reach the result as `d`. No Bayes arithmetic belongs in this folder. #}

{% macro as_double(x) %}CAST({{ x }} AS {{ dialect.type(Family.FLOAT) }}){% endmacro %}
{% macro as_integer(x) %}CAST({{ x }} AS {{ dialect.type(Family.INTEGER) }}){% endmacro %}
{% macro null(family) %}CAST(NULL AS {{ dialect.type(family) }}){% endmacro %}

{# Any value as a string that compares by code point, whatever the collation. #}
{% macro as_text(x) %}CAST({{ x }} AS {{ dialect.type(Family.TEXT) }}){% endmacro %}

{# The same for a column of this type, whatever the session's settings. #}
{% macro printed(x, type) %}{{ d.as_text(x) }}{% endmacro %}
{# The same, less any step that only mends a rare value, and keeps it apart from all others. #}
{% macro unmended(x, type) %}{{ d.printed(x, type) }}{% endmacro %}

{# A column's value, before anything else is done with it. #}
{% macro read(x, type) %}{{ x }}{% endmacro %}

{# A cell that is no string as a number of this family, in SQL that is valid even for a column of strings. #}
{% macro read_number(x, family) -%}
{% if family == Family.INTEGER %}CASE WHEN {{ d.is_whole(d.as_double(x)) }} THEN {{ d.as_integer(x) }} END
{%- else %}CAST({{ x }} AS {{ dialect.type(family) }}){% endif %}
{%- endmacro %}

{# What some `steps` make of `x` in turn. Each is a function from an expression to another, and may use it many times.
   An engine that can gives each result a name, so that the statement grows neither long nor deep. #}
{% macro in_steps(x, steps) %}{{ d.nested(x, steps) }}{% endmacro %}
{% macro nested(x, steps) %}{{ d.nested(steps[0](x), steps[1:]) if steps else x }}{% endmacro %}

{# NaN sorts above every number on the engines that have it. #}
{% macro finite(x) %}ABS({{ x }}) <= {{ 1.7976931348623157e308 | double }}{% endmacro %}

{# A double, NULL unless finite, and small enough to square. #}
{% macro bounded(x) -%}
CASE WHEN ABS({{ x }}) <= {{ 1e100 | double }} THEN {{ x }}
    WHEN {{ d.finite(x) }} THEN SIGN({{ x }}) * {{ 1e100 | double }}
END
{%- endmacro %}

{# The canonical text of a number, NULL unless finite: as Python prints a float, but with all its digits if it is
   whole, or a decimal that a double may not hold. #}
{% macro number_text(x, family) -%}
{% if family == Family.INTEGER %}
{{ d.integer_text(x) }}
{%- elif family == Family.DECIMAL %}
{{ d.exact_text(x) }}
{%- else %}
CASE WHEN {{ d.is_whole(x) }} AND ABS({{ x }}) < {{ 1e18 | double }}
    THEN {{ d.as_text(d.as_integer(x)) }}
    WHEN {{ d.finite(x) }} THEN {{ d.double_text(d.as_double(x)) }} END
{%- endif %}
{%- endmacro %}
{% macro integer_text(x) %}{{ d.as_text(x) }}{% endmacro %}
{% macro double_text(x) %}{{ d.as_text(x) }}{% endmacro %}

{% macro exact_text(x) -%}
CASE WHEN {{ x }} BETWEEN -1e15 AND 1e15 AND {{ d.is_whole(x) }} THEN {{ d.as_text(d.as_integer(x)) }}
    WHEN LENGTH({{ d.as_text(x) }}) > 15 AND {{ d.is_long(d.decimal_digits(x)) }} THEN {{ d.decimal_digits(x) }}
    ELSE {{ d.number_text(x, Family.FLOAT) }} END
{%- endmacro %}

{# Whether a double might lose some of these digits. Under 0.0001 Python prints an exponent, so the double stands. #}
{% macro is_long(digits) -%}
LENGTH({{ digits }}) > 16 AND {{ digits }} NOT LIKE '0.0000%' AND {{ digits }} NOT LIKE '-0.0000%'
{%- endmacro %}

{# A decimal in full, less the zeros that end its fraction. NULL if it prints with an exponent. #}
{% macro decimal_digits(x) -%}
{% set text = d.decimal_text(x) %}
CASE WHEN LOWER({{ text }}) LIKE '%e%' THEN NULL
    WHEN {{ text }} LIKE '%.%' THEN {{ d.trim_fraction(text) }} ELSE {{ text }}
END
{%- endmacro %}
{# A type with no room before the point may print .5 #}
{% macro decimal_text(x) -%}
REPLACE(REPLACE(REPLACE('+' || {{ d.as_text(x) }}, '+.', '0.'), '-.', '-0.'), '+', '')
{%- endmacro %}
{% macro trim_fraction(text) %}{{ d.trim_end(d.trim_end(text, "0"), ".") }}{% endmacro %}

{# A 32-bit float as the shortest decimal that gives it back: 0.1, not 0.10000000149011612. Each engine would print
   some floats its own way. A double that is no such float stays as it is. #}
{% macro as_printed(x) -%}
{% set double = d.as_double(x) %}
CASE WHEN ABS({{ double }}) <= 1e7 AND {{ d.is_whole(double) }} OR ABS({{ double }}) NOT BETWEEN 1e-45 AND 3.402823e38
    THEN {{ double }}
{% for digits in range(6, 10) %}
    WHEN {{ d.as_single(d.rounded(double, digits)) }} = {{ double }} THEN {{ d.rounded(double, digits) }}
{% endfor %}
    ELSE {{ double }} END
{%- endmacro %}
{% macro as_single(x) %}CAST({{ x }} AS REAL){% endmacro %}

{# The double nearest to `x` with this many significant digits, a tie to even. Only parsing them is exact at
   every size. #}
{% macro rounded(x, digits) -%}
{% set shift %}({{ digits - 1 }} - FLOOR(LOG10(ABS({{ x }})))){% endset %}
{% set scaled %}{{ x }} * POWER(10, {{ shift }}){% endset %}
{% set exponent %}-{{ shift }}{% endset %}
{{ d.as_double(d.concat([d.as_text(d.as_integer(scaled)), "e" | text, d.as_text(d.as_integer(exponent))])) }}
{%- endmacro %}

{# A string that is a whole number's canonical text already, however long, and else `other`. #}
{% macro digits_or(text, other) %}CASE WHEN {{ d.is_digits(text) }} THEN {{ text }} ELSE {{ other }} END{% endmacro %}

{# The canonical text of a date or time, from its text: 2024-05-01 10:30:00.5, in UTC if it has a zone, and at midnight
   the day alone. What is not in ISO 8601's order stays as it is. #}
{% macro time_text(text) -%}
{% set day = d.start_of(text, 10) %}
{% set clock %}SUBSTR({{ text }}, 12){% endset %}
{% set canonical %}
CASE WHEN LENGTH({{ text }}) = 10 AND {{ text }} NOT LIKE '%:%' THEN {{ text }}
    WHEN {{ text }} LIKE '____-__-_____:__%' THEN CASE
        WHEN {{ d.trim_end(clock, "0") }} IN ('00:', '00:00:', '00:00:00.') THEN {{ day }}
        WHEN {{ clock }} LIKE '__:__:__%' AND {{ clock }} NOT LIKE '% %'
            AND ({% for zone in ("%+__", "%-__", "%+__:__", "%-__:__", "%Z") %}
                {{ between(loop, " OR ") }}{{ clock }} LIKE {{ zone | text }}{% endfor %})
            THEN COALESCE(REPLACE({{ d.in_utc(text) }}, ' 00:00:00', {{ "" | text }}), {{ text }})
        WHEN {{ clock }} LIKE '%.%' THEN {{ d.concat([day, " " | text, d.trim_fraction(clock)]) }}
        WHEN LENGTH({{ text }}) = 16 THEN {{ d.concat([day, " " | text, clock, ":00" | text]) }}
        ELSE {{ d.concat([day, " " | text, clock]) }} END
    WHEN {{ text }} LIKE '__:__:__.%' AND {{ text }} NOT LIKE '%+%' AND {{ text }} NOT LIKE '%-%'
        THEN {{ d.trim_fraction(text) }}
    ELSE {{ text }} END
{%- endset %}
{{ d.as_text(canonical) }}
{%- endmacro %}

{% macro boolean_text(x) -%}
CASE WHEN {{ x }} THEN {{ "true" | text }} WHEN NOT {{ x }} THEN {{ "false" | text }} END
{%- endmacro %}
{% macro boolean_number(x) %}CASE WHEN {{ x }} THEN 1 WHEN NOT {{ x }} THEN 0 END{% endmacro %}

{# The start of `text` if it gave no `value`, though it is neither blank nor one of `words`. #}
{% macro unread(text, value, words) -%}
CASE WHEN ({{ value }}) IS NULL AND LOWER({{ d.trim_spaces(text) }}) NOT IN ({{ dialect.texts(words) }})
    THEN {{ d.start_of(text, 40) }} END
{%- endmacro %}
{% macro any_present(xs) %}{% for x in xs %}{{ between(loop, " OR ") }}{{ x }} IS NOT NULL{% endfor %}{% endmacro %}

{# A stored number as a 64-bit integer; NULL if it has a fraction or is too large. #}
{% macro text_as_integer(x) -%}
{% set digits %}REPLACE({{ x }}, '-', {{ "" | text }}){% endset %}
CASE WHEN {{ x }} NOT LIKE '%.%' AND {{ x }} NOT LIKE '%e%' AND (
        LENGTH({{ digits }}) < 19 OR {{ x }} = {{ (-(2 ** 63)) | string | text }}
        OR LENGTH({{ digits }}) = 19 AND {{ digits }} <= {{ (2 ** 63 - 1) | string | text }})
    THEN {{ d.as_integer(x) }} END
{%- endmacro %}

{# A stored label as the target's own type, or as its family's. #}
{% macro label_as(x, type) -%}
{% if type.zoned and type.engine == dialect.engine %}(CAST({{ x }} AS TIMESTAMP) AT TIME ZONE 'UTC')
{%- else %}CAST({{ x }} AS {{ dialect.native_type(type) }}){% endif %}
{%- endmacro %}

{# A stored string, to be compared and sorted as the database's own strings are. #}
{% macro default_collation(x) %}{{ x }}{% endmacro %}

{% macro concat(parts) %}({{ parts | join(" || ") }}){% endmacro %}
{% macro md5(x) %}MD5({{ x }}){% endmacro %}

{# A short stand-in for a long string, when only equality matters. #}
{% macro digest(x) %}{{ d.md5(x) }}{% endmacro %}

{# Whether `text` has one of some `patterns` in it, each of characters and of classes such as [^0-9]. #}
{% macro has_pattern(text, patterns) %}{{ d.matches(text, "|".join(patterns)) }}{% endmacro %}

{# Where `needle` first starts in `text`, from 1. #}
{% macro find(needle, text) %}INSTR({{ text }}, {{ needle }}){% endmacro %}

{# The nth of the parts of `text`, from 1. Past the last, it may be anything. #}
{% macro split_part(text, separator, n) -%}
SPLIT_PART({{ text }}, {{ separator }}, CAST({{ n }} AS INTEGER))
{%- endmacro %}

{% macro start_of(x, length) %}SUBSTR({{ x }}, 1, {{ length }}){% endmacro %}
{% macro trim_end(x, character) %}TRIM(TRAILING {{ character | text }} FROM {{ x }}){% endmacro %}
