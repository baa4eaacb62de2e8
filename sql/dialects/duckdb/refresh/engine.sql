{# A recount is plain statements in a transaction, which any error() ends. #}
{% from "refresh/replacing.sql" import in_turn %}

{% macro rows(source) %}{{ source }}{% endmacro %}
{% macro centre(cell) %}struct_extract(getvariable('sqlnb_centres'), '{{ cell }}'){% endmacro %}
{% macro counts(table) %}temp.main.sqlnb_counted{% endmacro %}
{% macro type_of(x, type) %}typeof({{ x }}){% endmacro %}
{% macro new_revision() %}CAST(uuid() AS VARCHAR){% endmacro %}
{% macro now() %}strftime(make_timestamp(epoch_us(now())), '%Y-%m-%dT%H:%M:%S+00:00'){% endmacro %}

{% macro _refuse(refusals) %}
{% for select, message in refusals %}
SELECT {{ d.fail(message) }} AS refusal WHERE EXISTS ({{ select }});

{% endfor %}
{% endmacro %}

{# Before version 2, a statement that names a missing table or column fails without ending the transaction. #}
{% macro script(r) %}
{{ _refuse(r.of_model + r.of_rows) }}{{ in_turn(r.settling) -}}
{% if r.centres %}
SET VARIABLE sqlnb_centres = (SELECT c FROM ({{ r.centres }}) AS c);

{% endif %}
CREATE TEMPORARY TABLE sqlnb_counted AS
{{ r.count }};

SELECT error('sqlnb: The rows could not be counted.') AS refusal
WHERE NOT EXISTS (FROM duckdb_tables() WHERE temporary AND table_name = 'sqlnb_counted');

{{ _refuse(r.of_counts) }}{{ in_turn(r.writing) -}}
DROP TABLE {{ counts(r.table) }}
{%- endmacro %}

{% macro whole(statements) %}
BEGIN;

{{ in_turn(statements) -}}
COMMIT;
{% endmacro %}
