{# <model>_predict_row(jsonb). #}

{% macro _signature(name) %}{{ dialect.table(name) }}(pg_catalog.jsonb){% endmacro %}

{# Its source, if there is such a function. #}
{% macro find_function(name) %}
SELECT p.prosrc FROM pg_catalog.pg_proc AS p WHERE p.oid = to_regprocedure({{ _signature(name) | text }})
{% endmacro %}
{% macro drop_function(name) %}DROP FUNCTION {{ _signature(name) }}{% endmacro %}

{# What calls it, in words. PostgreSQL records no calls from a function whose body is a string, so those bodies are
   searched. A name without a schema may mean another function of that name, if the caller's own schema has one. #}
{% macro function_callers(name, mark) %}
{% set ours %}CAST({{ _signature(name) | text }} AS regprocedure){% endset %}
{% set word = '"(?:[^"]|"")+"|[\\w$]+' %}
{% set call = "(?:(" ~ word ~ ")\\s*[.]\\s*)?(" ~ word ~ ")\\s*[(]" %}
{% set comment = "('[^']*')|--[^\\n]*|/[*](?:[^*]|[*]+[^*/])*[*]+/" %}
SELECT pg_describe_object(d.classid, d.objid, d.objsubid) FROM pg_catalog.pg_depend AS d
WHERE d.refclassid = CAST('pg_catalog.pg_proc' AS regclass) AND d.refobjid = {{ ours }}
UNION
SELECT pg_describe_object(p.tableoid, p.oid, 0) || COALESCE(' (run by ' || (
    SELECT MIN(pg_describe_object(t.tableoid, t.oid, 0)) FROM pg_catalog.pg_trigger AS t WHERE t.tgfoid = p.oid
) || ')', '')
FROM pg_catalog.pg_proc AS p,
    regexp_matches(regexp_replace(p.prosrc, {{ comment | text }}, E'\\1 ', 'g'), {{ call | text }}, 'g') AS m (names)
WHERE p.prosrc ILIKE '%predict_row%' AND NOT starts_with(p.prosrc, {{ ("-- " ~ mark ~ " ") | text }})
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

{# CREATE OR REPLACE undoes whatever ALTER FUNCTION has set. So that is noted before it, and set again after it, when
   a script runs and not when it is written. The search path stays ours, as it is what makes SECURITY DEFINER safe, and
   so do the settings that decide how values print. LEAKPROOF was a claim about the old body. #}
{% macro note_alterations(name) %}
SELECT set_config('sqlnb.alterations', COALESCE((
    SELECT concat_ws(
        ' ', 'ALTER FUNCTION', {{ _signature(name) | text }}, 'COST', p.procost,
        CASE WHEN p.prosecdef THEN 'SECURITY DEFINER' END,
        CASE WHEN p.proisstrict THEN 'STRICT' END,
        CASE p.provolatile WHEN 'i' THEN 'IMMUTABLE' WHEN 'v' THEN 'VOLATILE' END,
        CASE p.proparallel WHEN 'r' THEN 'PARALLEL RESTRICTED' WHEN 'u' THEN 'PARALLEL UNSAFE' END,
        (SELECT string_agg(format('SET %I = %s', s.option_name, {{ _setting("s" | sql) }}), ' ')
            FROM pg_options_to_table(p.proconfig) AS s
            WHERE lower(s.option_name) NOT IN ('search_path', 'extra_float_digits', 'datestyle')
                AND (current_setting('is_superuser') = 'on' OR NOT EXISTS (
                    SELECT FROM pg_catalog.pg_settings WHERE name = s.option_name AND context <> 'user'))))
    FROM pg_catalog.pg_proc AS p WHERE p.oid = to_regprocedure({{ _signature(name) | text }})
), ''), true)
{% endmacro %}
{# A list of names is stored with each name in quotes, and has to be set as several strings. #}
{% macro _setting(s) -%}
CASE WHEN {{ s }}.option_name = 'temp_tablespaces' THEN COALESCE((
    SELECT string_agg(quote_literal(replace(COALESCE(m[1], m[2]), '""', '"')), ', ')
    FROM regexp_matches({{ s }}.option_value, '"((?:[^"]|"")*)"|([^", ]+)', 'g') AS m
), quote_literal('')) ELSE quote_literal({{ s }}.option_value) END
{%- endmacro %}
{% macro restore_alterations() %}DO 'BEGIN EXECUTE current_setting(''sqlnb.alterations''); END'{% endmacro %}

{# The argument as a relation of one row. If it lacks one of `names`, its keys may be in another letter case.
   The cells in `typed` are columns of it too, so that each is converted once. #}
{% macro function_source(names, typed) -%}
{% set argument %}
(
    SELECT CASE WHEN $1 ?& ARRAY[{{ dialect.texts(names) }}] THEN $1
        ELSE (SELECT jsonb_object_agg(lower(c.key), c.value) FROM jsonb_each($1) AS c) || $1 END AS cells
    OFFSET 0
)
{%- endset %}
{% if typed %}
(
    SELECT src.cells{% for name, type in typed.items() %},
        {{ _as_type(name, type) }} AS {{ d.function_column(names.index(name)) }}{% endfor %}

    FROM {{ argument }} AS src
    OFFSET 0
)
{%- else %}{{ argument }}{% endif %}
{%- endmacro %}
{% macro function_numbers(source, numbers) -%}
(
    SELECT src.*{% for alias, x in numbers.items() %}, {{ x }} AS {{ alias }}{% endfor %}

    FROM {{ source }} AS src
    OFFSET 0
)
{%- endmacro %}
{% macro function_column(position) %}typed_{{ position }}{% endmacro %}
{% macro _cell(name) -%}
{% if name == name.lower() %}(src.cells -> {{ name | text }})
{%- else %}COALESCE(src.cells -> {{ name | text }}, src.cells -> {{ name.lower() | text }}){% endif %}
{%- endmacro %}
{% macro function_text(name) %}({{ _cell(name) }} #>> '{}'){% endmacro %}
{% macro function_is_string(name) %}(jsonb_typeof({{ _cell(name) }}) <> 'number'){% endmacro %}
{# An array has at most six dimensions. #}
{% macro function_list(name) -%}
CASE jsonb_typeof({{ _cell(name) }}) WHEN 'array'
    THEN ARRAY(SELECT jsonb_path_query({{ _cell(name) }}, 'lax $[*][*][*][*][*][*]') #>> '{}') END
{%- endmacro %}
{# The cell as the type that its column had in training. #}
{% macro _as_type(name, type) -%}
{% set text = d.function_text(name) %}
{% if type.family == Family.LIST %}CAST({{ d.function_list(name) }} AS {{ d.own_type(type) }})
{%- elif type.family in (Family.FLOAT, Family.DECIMAL) %}
{# JSON has 1e300 with all its zeros, which is too long for `text_as_double`. #}
{% set least, most = ("1e-45", "3.402823e38") if type.single else ("5e-324", "1.7976931348623157e308") %}
{% set number %}CASE WHEN jsonb_typeof({{ _cell(name) }}) = 'number' OR {{ d.text_as_double(text) }} IS NOT NULL
    THEN CAST({{ text }} AS NUMERIC) END{% endset %}
(SELECT CASE WHEN ABS(v.n) BETWEEN {{ least | sql }} AND {{ most | sql }} THEN CAST(v.n AS {{ d.own_type(type) }})
    WHEN ABS(v.n) < 1 THEN 0 END FROM (SELECT {{ number }} AS n OFFSET 0) AS v)
{%- elif type.parts -%}
    (SELECT r.x FROM jsonb_to_record(jsonb_build_object('x', {{ _cell(name) }})) AS r (x {{ d.own_type(type) }}))
{%- else %}CAST({{ text }} AS {{ d.own_type(type) }}){% endif %}
{%- endmacro %}
{% macro own_type(type) -%}
{% if type.family == Family.LIST %}{{ ("bpchar[]" if "bpchar" in type.parts else "TEXT[]") | sql }}
{%- elif type.defined_as %}{{ dialect.native_type(type) }}
{%- else %}{{ dialect.native_type(type.item) }}{% if type.is_array %}[]{% endif %}{% endif %}
{%- endmacro %}
{% macro has_type(type) %}SELECT to_regtype({{ d.own_type(type) | text }}) IS NOT NULL{% endmacro %}
{% macro function_has(name) %}({{ _cell(name) }} IS NOT NULL){% endmacro %}

{# A caller may run one revision's function while its snapshot shows another revision. So the function compares its
   `signature` with the model's and, if they differ, runs the query that its own source has in that snapshot.
   While a dump is being restored the model may have no rows yet, and then the answer is NULL. #}
{% macro create_function(name, mark, signature, state, select, labels, columns) %}
{% set source %}
-- {{ mark | sql }} {{ signature | sql }}
#variable_conflict use_column
BEGIN
IF NOT EXISTS (
    SELECT FROM {{ state }} AS s WHERE s.part = 'model' AND s.feature = 'function' AND s.value = {{ signature | text }}
) THEN
    IF NOT EXISTS (SELECT FROM {{ state }} AS s WHERE s.part = 'model') THEN
        RETURN;
    END IF;
    EXECUTE (
        SELECT 'SELECT *' || left(substr(p.prosrc, strpos(p.prosrc, E'\n-- The query\n')), -length(E';\nEND'))
        FROM pg_proc AS p
        WHERE p.oid = CAST({{ _signature(name) | text }} AS regprocedure)
    ) INTO prediction, probability, probabilities USING $1;
    RETURN;
END IF;
SELECT * INTO prediction, probability, probabilities
-- The query
FROM (
    SELECT CAST(p.prediction AS TEXT), p.probability,
    {% for some in labels | batch(50) %}
        {% set start = loop.index0 * 50 %}
        {{ between(loop, "|| ") }}jsonb_build_object(
            {%- for label in some %}
                {{ between(loop, ", ") }}{{ label | text }}, p.{{ columns[start + loop.index0] | name }}
            {%- endfor %})
    {% endfor %}
    FROM (
{{ select }}
    ) AS p
) AS p;
END
{%- endset %}
CREATE OR REPLACE FUNCTION {{ dialect.table(name) }}(
    cells jsonb, OUT prediction text, OUT probability double precision, OUT probabilities jsonb
)
LANGUAGE plpgsql STABLE PARALLEL SAFE SECURITY INVOKER
SET search_path = pg_catalog, pg_temp
SET jit = off
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
SET enable_bitmapscan = off
SET join_collapse_limit = 1
SET extra_float_digits = 3
SET DateStyle = ISO
AS {{ source | text }}
{% endmacro %}
