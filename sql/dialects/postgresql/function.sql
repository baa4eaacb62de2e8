{# <model>_predict_row(jsonb). #}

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
{% macro function_body(routine, signature, state, select, labels, columns) %}
{% from "rebuild/routines.sql" import oid %}
BEGIN
IF NOT EXISTS (
    SELECT FROM {{ state }} AS s WHERE s.part = 'model' AND s.feature = 'function' AND s.value = {{ signature | text }}
) THEN
    IF NOT EXISTS (SELECT FROM {{ state }} AS s WHERE s.part = 'model') THEN
        RETURN;
    END IF;
    EXECUTE (
        SELECT 'SELECT *' || left(substr(p.prosrc, strpos(p.prosrc, E'\n-- The query\n')), -length(E';\nEND;\nEND'))
        FROM pg_proc AS p
        WHERE p.oid = {{ oid(routine, routine.name) }}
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
{%- endmacro %}
