{# An error undoes only its own statement. So the checks and changes are the body of a trigger, which one INSERT
   runs. #}
{% from "refresh/replacing.sql" import in_turn %}

{% macro rows(source) %}{{ source }}{% endmacro %}
{% macro centre(cell) %}(SELECT c.{{ cell }} FROM temp.sqlnb_centres AS c){% endmacro %}
{% macro counts(table) %}temp.sqlnb_counted{% endmacro %}
{% macro any_float(xs) %}{% for x in xs %}{{ between(loop, " OR ") }}typeof({{ x }}) = 'real'{% endfor %}{% endmacro %}
{% macro new_revision() %}lower(hex(randomblob(8))){% endmacro %}
{% macro now() %}strftime('%Y-%m-%dT%H:%M:%S+00:00', 'now'){% endmacro %}

{% macro _refuse(refusals) %}
{% for select, message in refusals %}
SELECT RAISE(ABORT, {{ message | text }}) WHERE EXISTS ({{ select }});
{% endfor %}
{% endmacro %}

{% macro _tidy() %}
{% for table in ("centres", "counted", "written") %}
DROP TABLE IF EXISTS temp.sqlnb_{{ table | sql }};
{% endfor %}
DROP VIEW IF EXISTS temp.sqlnb_write;
{% endmacro %}

{% macro script(r) %}
{% if r.centres %}
CREATE TEMPORARY TABLE sqlnb_centres AS
{{ r.centres }};

{% endif %}
CREATE TEMPORARY TABLE sqlnb_counted AS
{{ r.count }};

CREATE TEMPORARY VIEW sqlnb_write AS SELECT 1 AS run;

CREATE TEMPORARY TRIGGER sqlnb_write INSTEAD OF INSERT ON sqlnb_write BEGIN
{{ _refuse(r.of_model + r.of_rows) }}{{ in_turn(r.settling) }}{{ _refuse(r.of_counts) }}{{ in_turn(r.writing) -}}
INSERT INTO sqlnb_written VALUES (1);
END;

INSERT INTO temp.sqlnb_write VALUES (1)
{%- endmacro %}

{# The last INSERT rolls the other statements back, unless the trigger has run to its end. #}
{% macro whole(statements) %}
{{ _tidy() }}
BEGIN IMMEDIATE;

CREATE TEMPORARY TABLE sqlnb_written (done CONSTRAINT "the model is left as it was" CHECK (done));

{{ statements | join(";\n\n") }};

INSERT OR ROLLBACK INTO temp.sqlnb_written SELECT COUNT(*) FROM temp.sqlnb_written;

{{ _tidy() }}
COMMIT;
{% endmacro %}
