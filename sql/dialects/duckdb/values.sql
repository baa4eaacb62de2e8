{# DuckDB. #}

{% macro fail(message) %}error({{ message | text }}){% endmacro %}

{# A column may be declared COLLATE NOCASE, or default_collation may say so for every string that has no collation. #}
{% macro as_text(x) %}(CAST({{ x }} AS VARCHAR) COLLATE "binary"){% endmacro %}
{% macro null(family) -%}
{% if family == Family.TEXT %}{{ d.as_text("NULL" | sql) }}
{%- else %}CAST(NULL AS {{ dialect.type(family) }}){% endif %}
{%- endmacro %}
{# A cast would take 1_000. #}
{% macro text_as_double(x) -%}
CASE WHEN NOT contains({{ x }}, '_')
    THEN COALESCE(TRY_CAST({{ x }} AS DOUBLE), TRY_CAST({{ d.trim_spaces(x) }} AS DOUBLE)) END
{%- endmacro %}
{% macro is_string(x) %}(typeof({{ x }})[:4] IN ('VARC', 'ENUM')){% endmacro %}
{% macro in_steps(x, steps) -%}
{% if steps %}[{{ steps[-1]("sqlnb_step" | sql) }} FOR sqlnb_step IN [{{ d.in_steps(x, steps[:-1]) }}]][1]
{%- else %}{{ x }}{% endif %}
{%- endmacro %}
{% macro text_as_integer(x) -%}
CASE WHEN {{ x }} NOT LIKE '%.%' AND {{ x }} NOT LIKE '%e%' THEN TRY_CAST({{ x }} AS BIGINT) END
{%- endmacro %}
{% macro digest(x) %}CASE WHEN {{ x }} IS NOT NULL THEN hash({{ x }}) END{% endmacro %}

{# For a column whose type a macro learns only when it is called. #}
{% macro any_as_double(x) %}TRY_CAST({{ x }} AS DOUBLE){% endmacro %}
{% macro any_text(x) -%}
(CASE WHEN typeof({{ x }}) SIMILAR TO 'DOUBLE|FLOAT|DEC.*'
    THEN regexp_replace({{ x }}::VARCHAR, '\.0+$|(\.\d*[1-9])0+$', '\1')
    ELSE {{ x }}::VARCHAR
END COLLATE "binary")
{%- endmacro %}
{# Each call of a macro parses all of this, so `as_printed` and `exact_text` are written in brief. #}
{% macro any_number_text(x) -%}
{% set double = d.any_as_double(x) %}
{% set digits %}regexp_replace(rtrim(rtrim({{ x }}::VARCHAR, '0'), '.'), '^(-?)\.', '\10.'){% endset %}
CASE WHEN regexp_full_match(CAST({{ x }} AS VARCHAR), '0|-?[1-9][0-9]*') THEN CAST({{ x }} AS VARCHAR)
    WHEN typeof({{ x }}) = 'FLOAT' THEN [{{ d.number_text("v" | sql, Family.FLOAT) }}
        FOR v IN [printf('%.' || n || 'e', {{ double }})::DOUBLE FOR n IN [5, 6, 7, 8]]
        IF TRY_CAST(v AS FLOAT) = {{ double }}][1]
    WHEN typeof({{ x }}) LIKE 'DEC%' AND abs({{ double }}) >= 1e-4 AND length({{ digits }}) > 16 THEN {{ digits }}
    ELSE {{ d.number_text(double, Family.FLOAT) }} END
{%- endmacro %}

{% macro finite(x) %}isfinite({{ x }}){% endmacro %}

{# AT TIME ZONE would count years by the session's Calendar. #}
{% macro in_utc(text) %}CAST(make_timestamp(epoch_us(CAST({{ text }} AS TIMESTAMPTZ))) AS VARCHAR){% endmacro %}

{# As the default, but `x` comes an odd number of times. Otherwise DuckDB gives this one hash for every column, and
   compares each with every other. #}
{% macro bounded(x) -%}
CASE WHEN ABS({{ x }}) <= {{ 1e100 | double }} THEN {{ x }}
    WHEN isfinite({{ x }}) THEN {{ x }} / ABS({{ x }}) * {{ 1e100 | double }}
END
{%- endmacro %}

{% macro is_digits(text) %}regexp_full_match({{ text }}, '-?[1-9][0-9]*'){% endmacro %}
