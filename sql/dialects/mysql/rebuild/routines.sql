{# The heading is the COMMENT, since only its definer may read a routine's body. It holds nothing to escape. #}
{% set kinds = ["PROCEDURE"] %}

{% macro _named(name) -%}
FROM information_schema.routines
WHERE routine_schema = {{ dialect.string(name.schema[0]) }} AND routine_name = {{ dialect.string(name.name) }}
    AND routine_type = 'PROCEDURE'
{%- endmacro %}

{% macro heading(routine, name) %}SELECT routine_comment {{ _named(name) }}{% endmacro %}
{% macro lacking_right(routine) %}{% endmacro %}
{% macro callers(routine, name, mark) %}{% endmacro %}
{% macro drop(routine, name) %}DROP PROCEDURE {{ dialect.table(name) }}{% endmacro %}

{# MySQL has no OR REPLACE. So that a user who may drop but not create loses nothing, an empty one is tried first. #}
{% macro create(routine, body, exists, moved, add) %}
{% set name, replaces = dialect.table(routine.name), exists and dialect.engine == "mariadb" %}
{% if exists and not replaces %}
    {% set trial = dialect.name(routine.name.schema[0], "sqlnb_trial_" ~ routine.identity.split()[-1]) %}
    {% do add(("CREATE PROCEDURE " ~ trial ~ "() BEGIN END") | sql) %}
    {% do add(("DROP PROCEDURE " ~ trial) | sql) %}
    {% do add(drop(routine, routine.name)) %}
{% endif %}
{% set statement %}
CREATE {% if replaces %}OR REPLACE {% endif %}PROCEDURE {{ name }}{{ routine.declaration | sql }}
MODIFIES SQL DATA SQL SECURITY INVOKER COMMENT '{{ routine.heading | sql }}'
{{ body }}
{% endset %}
{% do add(statement) %}
{% endmacro %}

{# Whoever makes it again becomes its definer, and lends their rights only if they did so before. #}
{% macro alterations(routine) %}
SELECT {{ dialect.string("ALTER PROCEDURE " ~ dialect.table(routine.name) ~ " SQL SECURITY DEFINER") }}
{{ _named(routine.name) }} AND security_type = 'DEFINER' AND CAST(definer AS BINARY) = CAST(CURRENT_USER() AS BINARY)
{% endmacro %}

{# MariaDB's OR REPLACE keeps them. #}
{% macro grants(routine) %}
{% if dialect.engine != "mariadb" %}
SELECT CONCAT(
    'GRANT ', COALESCE(NULLIF(REPLACE(CONVERT(proc_priv USING utf8mb4), 'Grant', 'GRANT OPTION'), ''), 'USAGE'),
    {{ dialect.string(" ON PROCEDURE " ~ dialect.table(routine.name) ~ " TO `") }},
    REPLACE(CONVERT(user USING utf8mb4), '`', '``'), '`@`', REPLACE(CONVERT(host USING utf8mb4), '`', '``'), '`'
)
FROM mysql.procs_priv
WHERE db = {{ dialect.string(routine.name.schema[0]) }} AND routine_name = {{ dialect.string(routine.name.name) }}
    AND routine_type = 'PROCEDURE'
{% endif %}
{% endmacro %}
