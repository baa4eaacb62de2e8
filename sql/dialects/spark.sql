{# Spark SQL. Nothing here depends on spark.sql.ansi.enabled. #}

{% macro fail(message) %}CAST(raise_error({{ message | text }}) AS INT){% endmacro %}

{# A regular expression written with ~ for the backslash, which no literal spells under all settings. #}
{% macro _pattern(spelt) %}replace({{ spelt | text }}, '~', chr(92)){% endmacro %}

{# ---- Values ---- #}

{# Spark pads CHAR(n) as it reads it. #}
{% macro read(x, type) %}{% if type.native.startswith("CHAR") %}rtrim({{ x }}){% else %}{{ x }}{% endif %}{% endmacro %}

{# Java would also read 1d, 2f and 0x1p3 as numbers. #}
{% macro text_as_double(x) %}CASE WHEN {{ x }} NOT RLIKE '[dDfF]' THEN TRY_CAST({{ x }} AS DOUBLE) END{% endmacro %}

{% macro is_digits(text) %}{{ text }} RLIKE {{ _pattern("^-?[1-9][0-9]*~z") }}{% endmacro %}

{# No type prints with an offset, so a string that has one stays as it is. #}
{% macro in_utc(text) %}{{ text }}{% endmacro %}

{% macro as_single(x) %}CAST({{ x }} AS FLOAT){% endmacro %}
{% macro rounded(x, digits) %}TRY_CAST(format_string('%.{{ digits - 1 }}e', {{ x }}) AS DOUBLE){% endmacro %}

{# The optimiser may move a cast ahead of the filter that guards it. #}
{% macro text_as_integer(x) %}TRY_CAST({{ x }} AS BIGINT){% endmacro %}
{% macro label_as(x, type) -%}
{% if type.family == Family.TEXT %}{{ x }}{% else %}TRY_CAST({{ x }} AS {{ dialect.native_type(type) }}){% endif %}
{%- endmacro %}

{# FLOOR returns a BIGINT, and raises for a double beyond it. #}
{% macro is_whole(x) %}{{ x }} % 1 = 0{% endmacro %}

{# Java prints 1.0E-5 for 1e-05, and before version 19 it may print a digit more than is needed. #}
{% macro double_text(x) -%}
CASE WHEN ABS({{ x }}) >= 1e-3 AND ABS({{ x }}) < 1e7 THEN CAST({{ x }} AS STRING)
    WHEN ABS({{ x }}) >= 1e-4 AND ABS({{ x }}) < 1e16
    THEN regexp_replace(CAST(CAST({{ x }} AS DECIMAL(38, 21)) AS STRING), '(?<![.])0+$', '')
    ELSE regexp_replace(CASE
    {%- for format in ("%.0e", "%.14e", "%.15e") %} WHEN CAST(format_string({{ format | text }}, {{ x }}) AS DOUBLE) = {{ x }} THEN format_string({{ format | text }}, {{ x }})
    {%- endfor %} ELSE format_string('%.16e', {{ x }}) END, '[.]?0*e', 'e') END
{%- endmacro %}

{# ---- Query shapes ---- #}

{% macro materialized() %}{% endmacro %}

{# Spark copies a CTE into each place that reads it, unless it is not deterministic. #}
{% macro once(select, name) %}SELECT * FROM (
{{ select }}
) AS whole WHERE rand() >= 0{% endmacro %}

{# A view is parsed and resolved at each mention of it, a CTE only once. #}
{% macro name_once(relation, name) %}WITH {{ name }} AS (SELECT * FROM {{ relation }} AS whole)
{% endmacro %}

{# Spark writes a run of joins as one Java method, and the JVM never compiles one of over 8,000 bytes.
   COALESCE to more partitions than there are moves no row, but ends the method. #}
{% macro join_hints(aliases) %}{% if aliases %}/*+ BROADCAST({{ aliases | join }}), COALESCE(1000000000) */ {% endif %}{% endmacro %}

{# A relation is computed anew wherever it is read, so a number given to a row would not hold. #}
{% macro document_key(text) %}unhex(sha2(to_json(array({{ text }})), 256)){% endmacro %}
{% macro documents(relation, key, text) %}(SELECT DISTINCT {{ key }}, {{ text }} FROM {{ relation }} AS r){% endmacro %}

{# A window would move every row to one executor. These numbers jump between partitions. #}
{% macro row_number() %}(monotonically_increasing_id() + 1){% endmacro %}

{% macro unpivot(relation, carry, terms, columns) %}
SELECT {% for x in carry %}{{ x }}, {% endfor %}stack({{ terms | length }}
    {%- for term in terms %}{% set i = loop.index0 %},
    {{ term }}{% for xs in columns.values() %}, {{ xs[i] }}{% endfor %}
    {%- endfor %}) AS (term{% for name in columns %}, {{ name | sql }}{% endfor %})
FROM {{ relation }} AS r
{% endmacro %}

{# ---- Text ---- #}

{# LOWER alone would turn İ into two characters, and a final Σ into ς. #}
{% macro tokens(text) -%}
{% set alone = "~p{IsHan}~p{IsHiragana}~p{IsKatakana}" -%}
regexp_extract_all(lower(replace(replace({{ text }}, 'İ', 'i'), 'Σ', 'σ')), {{ _pattern("(?:[a-z0-9]++|(?=[^~x00-~x7f])[~p{L}~p{M}~p{N}&&[^" ~ alone ~ "]])++|(?=[^~x00-~x7f])[" ~ alone ~ "]") }}, 0)
{%- endmacro %}

{# The outer lambda names the list, so that it is computed once. #}
{% macro grams(list, n) -%}
transform(array({{ list }}), t -> concat(t
    {%- for size in range(2, n + 1) %}, transform(slice(t, {{ size }}, size(t)), (word, i) -> concat_ws(' '{% for j in range(size) %}, t[i + {{ j }}]{% endfor %}))
    {%- endfor %}))[0]
{%- endmacro %}

{% macro distinct_items(list) %}array_distinct({{ list }}){% endmacro %}
{% macro list_length(list) %}array_size({{ list }}){% endmacro %}
{% macro list_items(list) %}array_compact(CAST({{ list }} AS ARRAY<STRING>)){% endmacro %}
{% macro items(list) %}(SELECT explode({{ list }}) AS token){% endmacro %}

{% macro explode(relation, carry, list) -%}
SELECT {% for x in carry %}{{ x }}, {% endfor %}explode({{ list }}) AS token FROM {{ relation }} AS r
{%- endmacro %}

{# ---- Statements ---- #}

{# The session's default format may be one that loses types. #}
{% macro create_table(name, select, mark) %}CREATE TABLE {{ name }} USING parquet COMMENT {{ mark | text }} AS
{{ select }}{% endmacro %}

{% macro create_view(name, select, mark, invoker) %}CREATE VIEW {{ name }} COMMENT {{ mark | text }} AS
{{ select }}{% endmacro %}

{# CREATE OR REPLACE VIEW would drop the view and then make it anew. #}
{% macro alter_view(name, select) %}ALTER VIEW {{ name }} AS
{{ select }}{% endmacro %}

{% macro mark(kind, name, mark) %}{% endmacro %}
{% macro create_lock(name, holder) %}CREATE VIEW {{ name }} COMMENT {{ holder | text }} AS SELECT 1 AS held{% endmacro %}
{% macro rename(kind, name, new_name) %}ALTER {{ kind }} {{ name }} RENAME TO {{ new_name }}{% endmacro %}

{# A model is small beside its table. Kept in one partition, it is grouped and joined with no shuffle. #}
{% macro in_one_partition(select) %}SELECT /*+ REPARTITION(1) */ * FROM (
{{ select }}
) AS whole{% endmacro %}
{% macro read_version(name) %}SELECT /*+ COALESCE(1) */ * FROM {{ name }}{% endmacro %}

{# ---- The catalog ---- #}

{% macro objects(schema, pattern) %}SHOW TABLE EXTENDED IN {{ schema }} LIKE {{ pattern | text }}{% endmacro %}
{% macro schemas() %}SHOW NAMESPACES{% endmacro %}
{% macro current_schema() %}SHOW CURRENT NAMESPACE{% endmacro %}
