{# <model>_predict_row(jsonb). #}

{% macro _signature(name) %}{{ dialect.table(name) }}(pg_catalog.jsonb){% endmacro %}

{# Its source, if there is such a function. #}
{% macro find_function(name) %}
SELECT p.prosrc FROM pg_catalog.pg_proc AS p WHERE p.oid = to_regprocedure({{ _signature(name) | text }})
{% endmacro %}
{% macro drop_function(name) %}DROP FUNCTION {{ _signature(name) }}{% endmacro %}

{# The argument as a relation of one row. If it lacks one of `names`, its keys may be in another letter case. #}
{% macro function_source(names) -%}
(
    SELECT CASE WHEN $1 ?& ARRAY[{{ dialect.texts(names) }}] THEN $1
        ELSE (SELECT jsonb_object_agg(lower(c.key), c.value) FROM jsonb_each($1) AS c) || $1 END AS cells
    OFFSET 0
)
{%- endmacro %}
{% macro _cell(name) -%}
{% if name == name.lower() %}(src.cells -> {{ name | text }})
{%- else %}COALESCE(src.cells -> {{ name | text }}, src.cells -> {{ name.lower() | text }}){% endif %}
{%- endmacro %}
{% macro function_text(name) %}({{ _cell(name) }} #>> '{}'){% endmacro %}
{% macro function_list(name) -%}
CASE jsonb_typeof({{ _cell(name) }}) WHEN 'array' THEN ARRAY(SELECT jsonb_array_elements_text({{ _cell(name) }})) END
{%- endmacro %}
{% macro function_has(name) %}({{ _cell(name) }} IS NOT NULL){% endmacro %}

{# A caller may run one revision's function while its snapshot shows another revision. So the function compares its
   `signature` with the model's and, if they differ, runs the query that its own source has in that snapshot. #}
{% macro create_function(name, mark, signature, state, select, labels, columns) %}
{% set source %}
-- {{ mark | sql }} {{ signature | sql }}
#variable_conflict use_column
BEGIN
IF NOT EXISTS (
    SELECT FROM {{ state }} AS s WHERE s.part = 'model' AND s.feature = 'function' AND s.value = {{ signature | text }}
) THEN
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
