{# Routines in PL/pgSQL. The heading is a comment on the first line of the source. #}
{% set kinds = ["FUNCTION", "PROCEDURE"] %}

{% macro _signature(routine, name) %}{{ dialect.table(name) }}({{ routine.arguments | sql }}){% endmacro %}
{% macro oid(routine, name) %}to_regprocedure({{ _signature(routine, name) | text }}){% endmacro %}

{% macro heading(routine, name) %}
SELECT CASE WHEN starts_with(p.line, '-- ') THEN substr(p.line, 4) ELSE '' END
FROM (
    SELECT split_part(substr(prosrc, 1, 2000), chr(10), 1) AS line
    FROM pg_catalog.pg_proc WHERE oid = {{ oid(routine, name) }}
) AS p
{% endmacro %}

{% macro lacking_right(routine) %}
SELECT 'CREATE on its schema' WHERE NOT has_schema_privilege({{ routine.name.schema[-1] | text }}, 'CREATE')
UNION ALL
SELECT 'USAGE on the language plpgsql' WHERE NOT EXISTS (
    SELECT FROM pg_catalog.pg_language WHERE lanname = 'plpgsql' AND has_language_privilege(oid, 'USAGE'))
{% endmacro %}

{% macro drop(routine, name) %}DROP {{ routine.kind | sql }} {{ _signature(routine, name) }}{% endmacro %}

{# PL/pgSQL finds tables by name, so once its schema is renamed a routine might reach another model. It runs only if
   the name that it was made under is still its own. The call stack has its true name as of this session's first
   call, and its identity in the catalog tells of a later rename. #}
{% macro create(routine, body, exists, moved, add) %}
{% set start, own = "-- " ~ routine.identity, oid(routine, routine.name) %}
{% set source %}
-- {{ routine.heading | sql }}
#variable_conflict use_column
DECLARE
    sqlnb_stack text;
BEGIN
GET DIAGNOSTICS sqlnb_stack = PG_CONTEXT;
IF NOT EXISTS (
    SELECT FROM pg_proc AS p
    WHERE p.oid = {{ own }} AND substr(p.prosrc, 1, {{ start | length }}) = {{ start | text }}
        AND strpos(sqlnb_stack, ' ' || CAST(CAST(p.oid AS regprocedure) AS text)) > 0
) THEN
    RAISE EXCEPTION USING MESSAGE = {{ moved | text }};
END IF;
{{ body }};
END
{%- endset %}
{% set usual = {"jit": "off", "join_collapse_limit": "1", "extra_float_digits": "3", "DateStyle": "ISO"} %}
{% set statement %}
CREATE OR REPLACE {{ routine.kind | sql }} {{ dialect.table(routine.name) }}{{ routine.declaration | sql }}
LANGUAGE plpgsql {% if routine.kind == "FUNCTION" %}STABLE PARALLEL SAFE {% endif %}SECURITY INVOKER
{% for name, value in dict(dict(usual, search_path="pg_catalog, pg_temp"), **routine.settings).items() %}
SET {{ name | sql }} = {{ value | sql }}
{% endfor %}
AS {{ source | text }}
{% endset %}
{% set altered = exists or not routine.published %}
{% do altered and add(_note_alterations(routine)) %}
{% do add(statement) %}
{% do altered and add("DO 'BEGIN EXECUTE current_setting(''sqlnb.alterations''); END'" | sql) %}
{% endmacro %}

{# CREATE OR REPLACE undoes whatever ALTER has set. So that is noted before it, and set again after it, when
   a script runs and not when it is written. The search path stays ours, as it is what makes SECURITY DEFINER safe, and
   so do the settings that decide how values print. LEAKPROOF was a claim about the old body. #}
{% macro _note_alterations(routine) %}
SELECT set_config('sqlnb.alterations', COALESCE((
    SELECT concat_ws(
        ' ', 'ALTER ROUTINE', {{ _signature(routine, routine.name) | text }},
        CASE WHEN p.prosecdef THEN 'SECURITY DEFINER' ELSE 'SECURITY INVOKER' END,
    {% if routine.kind == "FUNCTION" %}
        'COST', p.procost, CASE WHEN p.proretset THEN 'ROWS ' || p.prorows END,
        CASE WHEN p.proisstrict THEN 'STRICT' END,
        CASE p.provolatile WHEN 'i' THEN 'IMMUTABLE' WHEN 'v' THEN 'VOLATILE' END,
        CASE p.proparallel WHEN 'r' THEN 'PARALLEL RESTRICTED' WHEN 'u' THEN 'PARALLEL UNSAFE' END,
    {% endif %}
        (SELECT string_agg(format('SET %I = %s', s.option_name, {{ _setting("s" | sql) }}), ' ')
            FROM pg_options_to_table(p.proconfig) AS s
            WHERE lower(s.option_name) NOT IN ('search_path', 'extra_float_digits', 'datestyle')
                AND (current_setting('is_superuser') = 'on' OR NOT EXISTS (
                    SELECT FROM pg_catalog.pg_settings WHERE name = s.option_name AND context <> 'user'))))
    FROM pg_catalog.pg_proc AS p WHERE p.oid = {{ oid(routine, routine.name) }}
), ''), true)
{% endmacro %}
{# A list of names is stored with each name in quotes, and has to be set as several strings. #}
{% macro _setting(s) -%}
CASE WHEN {{ s }}.option_name = 'temp_tablespaces' THEN COALESCE((
    SELECT string_agg(quote_literal(replace(COALESCE(m[1], m[2]), '""', '"')), ', ')
    FROM regexp_matches({{ s }}.option_value, '"((?:[^"]|"")*)"|([^", ]+)', 'g') AS m
), quote_literal('')) ELSE quote_literal({{ s }}.option_value) END
{%- endmacro %}

{# What calls it, in words. PostgreSQL records no calls from a function whose body is a string, so those bodies are
   searched. A name without a schema may mean another function of that name, if the caller's own schema has one. #}
{% macro callers(routine, name, mark) %}
{% set word = '"(?:[^"]|"")+"|[\\w$]+' %}
{% set call = "(?:(" ~ word ~ ")\\s*[.]\\s*)?(" ~ word ~ ")\\s*[(]" %}
{% set comment = "('[^']*')|--[^\\n]*|/[*](?:[^*]|[*]+[^*/])*[*]+/" %}
SELECT pg_describe_object(d.classid, d.objid, d.objsubid) FROM pg_catalog.pg_depend AS d
WHERE d.refclassid = CAST('pg_catalog.pg_proc' AS regclass) AND d.refobjid = {{ oid(routine, name) }}
UNION
SELECT pg_describe_object(p.tableoid, p.oid, 0) || COALESCE(' (run by ' || (
    SELECT MIN(pg_describe_object(t.tableoid, t.oid, 0)) FROM pg_catalog.pg_trigger AS t WHERE t.tgfoid = p.oid
) || ')', '')
FROM pg_catalog.pg_proc AS p,
    regexp_matches(regexp_replace(p.prosrc, {{ comment | text }}, E'\\1 ', 'g'), {{ call | text }}, 'g') AS m (names)
WHERE p.prosrc ILIKE {{ ("%" ~ routine.suffix[1:] ~ "%") | text }}
    AND NOT starts_with(p.prosrc, {{ ("-- " ~ mark ~ " ") | text }})
    AND {{ _identifier("m.names[2]" | sql) }} = {{ name.name | text }}
    AND COALESCE({{ _identifier("m.names[1]" | sql) }}, (
        SELECT MIN(CAST(n.nspname AS TEXT))
        FROM pg_catalog.pg_proc AS near JOIN pg_catalog.pg_namespace AS n ON n.oid = near.pronamespace
        WHERE near.pronamespace = p.pronamespace AND near.proname = {{ name.name | text }}
            AND NOT EXISTS (
                SELECT FROM unnest(p.proconfig) AS setting
                WHERE starts_with(setting, 'search_path=') AND strpos(setting, n.nspname) = 0)
    ), {{ name.schema[-1] | text }}) = {{ name.schema[-1] | text }}
ORDER BY 1
{% endmacro %}
{% macro _identifier(x) -%}
CASE WHEN {{ x }} LIKE '"%"' THEN replace(substr({{ x }}, 2, length({{ x }}) - 2), '""', '"')
    ELSE lower({{ x }} COLLATE "C") END
{%- endmacro %}
