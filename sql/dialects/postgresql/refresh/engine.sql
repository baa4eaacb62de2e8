{# A recount is one block of PL/pgSQL, so it is one statement. #}
{% from "refresh/replacing.sql" import in_turn %}

{% macro rows(source) %}pg_temp.sqlnb_rows{% endmacro %}
{% macro centre(cell) %}sqlnb_centres.{{ cell }}{% endmacro %}
{% macro counts(table) %}pg_temp.sqlnb_counted{% endmacro %}
{# COALESCE gives a domain's base type. #}
{% macro type_of(x, type) -%}
(SELECT CAST(t.typname AS TEXT) FROM pg_catalog.pg_type AS t WHERE t.oid = pg_typeof(COALESCE({{ x }}, NULL)))
{%- endmacro %}
{% macro new_revision() %}md5(CAST(random() AS TEXT) || clock_timestamp()){% endmacro %}
{% macro now() %}to_char(clock_timestamp() AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"+00:00"'){% endmacro %}

{% macro _refuse(refusals) %}
{% for select, message in refusals %}
IF EXISTS ({{ select }}) THEN
    RAISE EXCEPTION USING MESSAGE = {{ message | text }};
END IF;
{% endfor %}
{% endmacro %}

{# Anyone can read a procedure, and a query may hold values. So a procedure takes the query from the model table, and
   runs it only if it has the hash that it had. #}
{% macro _view_of_rows(r, stored) %}
{% set start %}CREATE TEMPORARY VIEW sqlnb_rows AS SELECT {{ r.columns | join }} FROM{% endset %}
{% if stored and r.query %}
SELECT substr(s.value, {{ r.query.start + 1 }}, {{ r.query.length }}) INTO sqlnb_query
FROM {{ r.table }} AS s WHERE s.part = 'model' AND s.feature = 'query';
IF encode(sha256(convert_to(sqlnb_query, 'UTF8')), 'hex') IS DISTINCT FROM {{ r.query.sha256 | text }} THEN
    RAISE EXCEPTION USING MESSAGE = {{ r.stale | text }};
END IF;
EXECUTE {{ start | text }} || ' (' || sqlnb_query || chr(10) || ') AS src';
{% else %}
EXECUTE {{ start | text }} || ' ' || {{ r.source | text }} || ' AS src';
{% endif %}
{% endmacro %}

{# Unlike an INSERT, CREATE TABLE AS can use parallel workers. #}
{% macro _block(r, stored) %}
DECLARE
    sqlnb_settings jsonb := {{ dialect.json(r.settings) }};
    sqlnb_callers jsonb := (SELECT jsonb_object_agg(key, current_setting(key)) FROM jsonb_each(sqlnb_settings));
    sqlnb_query text;
    sqlnb_centres record;
BEGIN
PERFORM set_config(key, value, true) FROM jsonb_each_text(sqlnb_settings);
PERFORM FROM ({{ own.lock(r.table) }}) AS locked;
{% set subscribed %}{% with table = r.table %}{% include "replication/subscribed.sql" %}{% endwith %}{% endset %}
{{ _refuse([(subscribed, r.replicated)] + r.of_model) }}
{{ _view_of_rows(r, stored) }}
{{ _refuse(r.of_rows) }}
{{ in_turn(r.settling) }}
{% if r.centres %}
SELECT * INTO sqlnb_centres FROM ({{ r.centres }}) AS c;
{% endif %}
CREATE TEMPORARY TABLE sqlnb_counted AS
{{ r.count }};
ANALYZE {{ counts(r.table) }};
{{ _refuse(r.of_counts) }}
{{ in_turn(r.writing) }}
ANALYZE {{ r.table }};
DROP TABLE {{ counts(r.table) }};
DROP VIEW {{ rows(r.source) }};
{% if not stored %}
DELETE FROM pg_temp.sqlnb_unwritten;
{% endif %}
PERFORM set_config(key, value, true) FROM jsonb_each_text(sqlnb_callers);
END
{%- endmacro %}

{% macro procedure(r) %}{{ _block(r, true) }}{% endmacro %}

{% macro script(r) %}
{% set tag = ("$sqlnb_" ~ r.id ~ "$") | sql %}
DO {{ tag }}
#variable_conflict use_column
{{ _block(r, false) }}
{{ tag }}
{%- endmacro %}

{# A client may set a savepoint before each statement, and carry on. Then these two rows fail the COMMIT. #}
{% macro whole(statements) %}
BEGIN;

CREATE TEMPORARY TABLE sqlnb_unwritten (x int CONSTRAINT "the model is left as it was" UNIQUE INITIALLY DEFERRED)
ON COMMIT DROP;
INSERT INTO pg_temp.sqlnb_unwritten VALUES (1), (1);

{{ statements | join(";\n\n") }};

COMMIT;
{% endmacro %}
