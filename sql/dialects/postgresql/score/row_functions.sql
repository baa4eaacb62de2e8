{# The functions for one row, <model>_predict_row(jsonb) and <model>_explain_row(jsonb). #}

{# The argument as a relation of one row. If it lacks one of `names`, its keys may be in another letter case.
   The cells in `typed` are columns of it too, so that each is converted once. #}
{% macro source(names, typed) -%}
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
        {{ _as_type(name, type) }} AS {{ typed_column(names.index(name)) }}{% endfor %}

    FROM {{ argument }} AS src
    OFFSET 0
)
{%- else %}{{ argument }}{% endif %}
{%- endmacro %}
{% macro typed_column(position) %}typed_{{ position }}{% endmacro %}
{% macro _cell(name) -%}
{% if name == name.lower() %}(src.cells -> {{ name | text }})
{%- else %}COALESCE(src.cells -> {{ name | text }}, src.cells -> {{ name.lower() | text }}){% endif %}
{%- endmacro %}
{% macro text_of(name) %}({{ _cell(name) }} #>> '{}'){% endmacro %}
{% macro is_string(name) %}(jsonb_typeof({{ _cell(name) }}) <> 'number'){% endmacro %}
{# An array has at most six dimensions. #}
{% macro list_of(name) -%}
CASE jsonb_typeof({{ _cell(name) }}) WHEN 'array'
    THEN ARRAY(SELECT jsonb_path_query({{ _cell(name) }}, 'lax $[*][*][*][*][*][*]') #>> '{}') END
{%- endmacro %}
{# The cell as the type that its column had in training. #}
{% macro _as_type(name, type) -%}
{% set text = text_of(name) %}
{% if type.family == Family.LIST %}CAST({{ list_of(name) }} AS {{ _own_type(type) }})
{%- elif type.family in (Family.FLOAT, Family.DECIMAL) %}
{# JSON has 1e300 with all its zeros, which is too long for `text_as_double`. #}
{% set least, most = ("1e-45", "3.402823e38") if type.single else ("5e-324", "1.7976931348623157e308") %}
{% set number %}CASE WHEN jsonb_typeof({{ _cell(name) }}) = 'number' OR {{ d.text_as_double(text) }} IS NOT NULL
    THEN CAST({{ text }} AS NUMERIC) END{% endset %}
(SELECT CASE WHEN ABS(v.n) BETWEEN {{ least | sql }} AND {{ most | sql }} THEN CAST(v.n AS {{ _own_type(type) }})
    WHEN ABS(v.n) < 1 THEN 0 END FROM (SELECT {{ number }} AS n OFFSET 0) AS v)
{%- elif type.parts -%}
    (SELECT r.x FROM jsonb_to_record(jsonb_build_object('x', {{ _cell(name) }})) AS r (x {{ _own_type(type) }}))
{%- else %}CAST({{ text }} AS {{ _own_type(type) }}){% endif %}
{%- endmacro %}
{% macro _own_type(type) -%}
{% if type.family == Family.LIST %}{{ ("bpchar[]" if "bpchar" in type.parts else "TEXT[]") | sql }}
{%- elif type.defined_as %}{{ dialect.native_type(type) }}
{%- else %}{{ dialect.native_type(type.item) }}{% if type.is_array %}[]{% endif %}{% endif %}
{%- endmacro %}
{% macro has_type(type) %}SELECT to_regtype({{ _own_type(type) | text }}) IS NOT NULL{% endmacro %}
{% macro has(name) %}({{ _cell(name) }} IS NOT NULL){% endmacro %}

{% macro probabilities(label, probability) %}jsonb_object_agg({{ label }}, {{ probability }}){% endmacro %}

{# The start of a body. While a dump is being restored the model may have no rows yet, and then there is no answer. #}
{% macro _read_settings(key, state) %}
DECLARE
    sqlnb_settings text;
    sqlnb_query text;
BEGIN
IF jsonb_typeof($1) <> 'object' THEN
    RAISE EXCEPTION 'sqlnb: The row is a JSON %. Give an object with a key for each column.', jsonb_typeof($1);
END IF;
SELECT s.value INTO sqlnb_settings FROM {{ state }} AS s WHERE s.part = 'model' AND s.feature = {{ key | text }};
IF NOT FOUND THEN
    RETURN;
END IF;
{% endmacro %}

{# While other settings are being promoted, a caller may run one revision's function on a snapshot of the other. That
   snapshot also shows the source that goes with it. Its query is run only if its heading shows that it is this very
   function's, and was written for those very settings. #}
{% macro predict_body(routine, key, state, select, stale) %}
{% from "rebuild/routines.sql" import oid %}
{{ _read_settings(key, state) }}
IF sqlnb_settings <> {{ routine.revision.signature | text }} THEN
    SELECT split_part(p.prosrc, E'\n-- The query\n', 2) INTO sqlnb_query
    FROM pg_proc AS p
    WHERE p.oid = {{ oid(routine, routine.name) }}
        AND starts_with(p.prosrc, {{ ("-- " ~ routine.identity) | text }} || sqlnb_settings || '-');
    IF NOT FOUND THEN
        RAISE EXCEPTION USING MESSAGE = {{ stale | text }};
    END IF;
    EXECUTE 'SELECT * ' || sqlnb_query INTO prediction, probability, probabilities USING $1;
    RETURN;
END IF;
SELECT * INTO prediction, probability, probabilities
-- The query
FROM (
{{ select }}
) AS p
-- The query
;
END
{%- endmacro %}

{% macro explain_body(routine, key, state, select, stale) %}
{{ _read_settings(key, state) }}
IF sqlnb_settings <> {{ routine.revision.signature | text }} THEN
    RAISE EXCEPTION USING MESSAGE = {{ stale | text }};
END IF;
RETURN QUERY
{{ select }};
END
{%- endmacro %}
