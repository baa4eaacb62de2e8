{# A recount is one transaction at READ COMMITTED, where INSERT ... SELECT locks none of the rows that it reads. SET and
   IF would lock those of a subquery, so each check is a SELECT ... INTO. Its variables are the session's, because a
   procedure's own would hide the columns of a user's query. #}

{% macro rows(source) %}{{ source }}{% endmacro %}
{% macro centre(cell) %}@sqlnb_centre_{{ cell }}{% endmacro %}
{% macro new_revision() %}UUID(){% endmacro %}
{% macro now() %}CONCAT(UTC_DATE(), 'T', UTC_TIME(), '+00:00'){% endmacro %}

{# A temporary table takes a privilege, and MySQL reads it only once a statement. So the new counts wait in the model
   table, as rows of the part 'counted' that have their own part in `kind`. #}
{% macro counts(table) -%}
(SELECT kind AS part, term, value, label, n, mean, m2, peak FROM {{ table }} WHERE part = 'counted')
{%- endmacro %}

{# No function names a type. A column of numbers or times shows its own by how it prints a value put in its place. #}
{% macro type_of(x, type) -%}
{% if type.family in (Family.INTEGER, Family.DECIMAL, Family.FLOAT) %}
    {% set sign %}COALESCE({{ x }}, 9007199254740993){% endset %}
{% elif type.dated %}
    {% set sign %}COALESCE({{ x }}, DATE '2000-01-01'){% endset %}
{% else %}
    {% set sign = 0 %}
{% endif %}
{{ d.as_text(d.concat([d.is_string(x), d.as_text(sign)])) }}
{%- endmacro %}

{% macro _set_up(r) -%}
SET {% for name, x in r.settings.items() %}{{ between(loop, ",") }}
    @sqlnb_{{ name | sql }} = @@SESSION.{{ name | sql }},
    SESSION {{ name | sql }} = {{ dialect.string(x) if x is string else x }}{% endfor %}
{%- endmacro %}
{% macro _put_back(r) -%}
SET {% for name in r.settings | map("sql") %}{{ between(loop, ",") }}
    SESSION {{ name }} = @sqlnb_{{ name }}{% endfor %}
{%- endmacro %}
{% macro _unlock(r) %}DO RELEASE_LOCK({{ dialect.string(r.lock) }}){% endmacro %}

{# The steps that a procedure and a script share. They differ in how they `refuse` and how they `run` a statement.
   They refuse to run from a database other than `database`, since they name their tables in full. #}
{% macro _steps(r, database, refuse, run) %}
{% set locking %}SELECT GET_LOCK({{ dialect.string(r.lock) }}, @@lock_wait_timeout) INTO @sqlnb_locked{% endset %}
{% set centring %}
SELECT * INTO {{ r.cells | map("each", centre) | join }} FROM ({{ r.centres or 0 }}) AS c
{%- endset %}
{% set counting %}
INSERT INTO {{ r.table }} (part, kind, term, value, label, n, mean, m2, peak)
SELECT 'counted', c.* FROM (
{{ r.count }}
) AS c
{%- endset %}
{% set clearing %}DELETE FROM {{ r.table }} WHERE part = 'counted'{% endset %}
{% if database %}
    {% set elsewhere %}
SELECT 1 FROM (SELECT 1) AS r WHERE {{ d.as_text("DATABASE()" | sql) }} <> {{ database | text }}
    {%- endset %}
{{ refuse([(elsewhere, r.moved)]) -}}
{% endif %}
{{ run(locking) }}{{ refuse([("SELECT 1 FROM (SELECT 1) AS r WHERE NOT @sqlnb_locked <=> 1" | sql, r.busy)]) -}}
{{ refuse(r.of_model + r.of_rows) -}}
{% for statement in r.settling + [centring] * (r.cells | length > 0) + [counting] %}{{ run(statement) }}{% endfor %}
{{ refuse(r.of_counts) -}}
{% for statement in r.writing + [clearing] %}{{ run(statement) }}{% endfor %}
{% endmacro %}

{% macro _signal(refusals) %}
{% for select, message in refusals %}
SELECT EXISTS ({{ select }}) INTO @sqlnb_refused;
IF @sqlnb_refused THEN
    SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = {{ dialect.legible(message[:128]) }};
END IF;
{% endfor %}
{% endmacro %}
{% macro _plain(statement) %}
{{ statement }};
{% endmacro %}

{# SET TRANSACTION fails if the caller has a transaction open, which would otherwise be committed.
   A procedure's current database is its own, so a query that was given in another would read the wrong tables. #}
{% macro procedure(r) %}
{% set database = r.model_table.schema[0] %}
{% if not r.query or r.current_schema == database %}
BEGIN
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
START TRANSACTION;
{{ _set_up(r) }};
BEGIN
DECLARE EXIT HANDLER FOR SQLEXCEPTION
BEGIN
    ROLLBACK AND NO CHAIN NO RELEASE;
    {{ _unlock(r) }};
    {{ _put_back(r) }};
    RESIGNAL;
END;
{{ _steps(r, database, _signal, _plain) -}}
COMMIT AND NO CHAIN NO RELEASE;
END;
{{ _unlock(r) }};
{{ _put_back(r) }};
END
{% endif %}
{% endmacro %}

{# A script cannot stop itself. It notes the first thing that went wrong, and commits only if there is none. It raises
   that last, so that a client which stops there is left with no lock or transaction. #}
{% macro script(r) %}
{% set messages = [] %}
{% macro run(statement) %}
{{ statement }};
SET @sqlnb_refusal = COALESCE(@sqlnb_refusal, IF(ROW_COUNT() < 0, 0, NULL));

{% endmacro %}
{% macro refuse(refusals) %}
{% for select, message in refusals %}
    {% do messages.append(message) %}
    {% set statement %}
SELECT COALESCE(@sqlnb_refusal, CASE WHEN EXISTS ({{ select }}) THEN {{ messages | length }} END) INTO @sqlnb_refusal
    {%- endset %}
{{ run(statement) -}}
{% endfor %}
{% endmacro %}
{{ _set_up(r) }};

SET @sqlnb_refusal = CAST(NULL AS SIGNED), @sqlnb_autocommit = @@autocommit, autocommit = 0;

{{ run("START TRANSACTION" | sql) }}{{ _steps(r, r.current_schema, refuse, run) -}}
SET @sqlnb_end = IF(@sqlnb_refusal IS NULL, 'COMMIT AND NO CHAIN NO RELEASE', 'DO 0');

PREPARE sqlnb_end FROM @sqlnb_end;

EXECUTE sqlnb_end;

ROLLBACK AND NO CHAIN NO RELEASE;

{% if r.new_table %}
SET @sqlnb_end = IF(@sqlnb_refusal IS NULL, 'DO 0', CONCAT('DROP TABLE ', {{ dialect.string(r.table) }}));

PREPARE sqlnb_end FROM @sqlnb_end;

EXECUTE sqlnb_end;

{% endif %}
DEALLOCATE PREPARE sqlnb_end;

{{ _unlock(r) }};

{{ _put_back(r) }}, autocommit = @sqlnb_autocommit;

SET @sqlnb_refusal = CASE @sqlnb_refusal
    WHEN 0 THEN {{ d.fail("sqlnb: A statement failed, so nothing was changed.") }}
{% for message in messages %}
    WHEN {{ loop.index }} THEN {{ d.fail(message) }}
{% endfor %}
END
{%- endmacro %}

{% macro whole(statements) %}{{ statements | join(";\n\n") }};{% endmacro %}
