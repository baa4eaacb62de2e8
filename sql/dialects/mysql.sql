{# MySQL, and what MariaDB shares with it. #}

{# No function raises an error, but an overflow quotes its expression. It would show a hex literal as hex. #}
{% macro fail(message) -%}
CAST(EXP(1000 + LENGTH({{ dialect.legible(message) }})) AS SIGNED)
{%- endmacro %}

{# ---- Values ---- #}

{% macro as_text(x) %}(CAST({{ x }} AS CHAR CHARACTER SET utf8mb4) COLLATE {{ dialect.collation }}){% endmacro %}
{% macro null(family) %}{{ d.as_text("NULL" | sql) if family == Family.TEXT else _cast("NULL" | sql, family) }}{% endmacro %}
{% macro _cast(x, family) %}{{ d.as_text(x) if family == Family.TEXT else "CAST(%s AS %s)" | safe | format(x, dialect.type(family)) | sql }}{% endmacro %}

{# An sql_mode can bring CHAR's padding back. Bytes that are no text would be lost in a conversion. #}
{% macro read(x, type) -%}
{% if type.native == "CHAR" %}RTRIM({{ x }})
{%- elif type.native == "BIT" %}CAST({{ x }} AS UNSIGNED)
{%- elif type.native == "BINARY" %}HEX({{ x }})
{%- else %}{{ x }}{% endif %}
{%- endmacro %}

{% macro label_as(x, type) -%}
{% if type.family == Family.BOOLEAN %}({{ x }} = {{ "true" | text }})
{%- elif type.native == "BIT" %}CAST({{ x }} AS UNSIGNED)
{%- elif type.family in (Family.TEXT, Family.LIST, Family.OTHER) or dialect.native_type(type) == dialect.type(Family.TEXT) %}{{ x }}
{%- else %}CAST({{ x }} AS {{ dialect.native_type(type) }}){% endif %}
{%- endmacro %}

{# There is no NaN or infinity. #}
{% macro finite(x) %}{{ x }} IS NOT NULL{% endmacro %}
{% macro bounded(x) %}GREATEST(LEAST({{ x }}, {{ 1e100 | double }}), {{ -1e100 | double }}){% endmacro %}

{# The inner cast drops the zeros of ZEROFILL. #}
{% macro integer_text(x) %}{{ d.as_text(d.as_integer(x)) }}{% endmacro %}
{% macro decimal_text(x) %}REGEXP_REPLACE({{ d.as_text(x) }}, {{ "^0+(?=[0-9])" | text }}, {{ "" | text }}){% endmacro %}
{% macro is_digits(text) %}{{ text }} REGEXP {{ "^-?[1-9][0-9]*\\z" | text }}{% endmacro %}

{# `group_packs` hands a decimal over as a string, which any arithmetic would make a double. #}
{% macro exact_text(x) -%}
{% set digits = d.decimal_digits(x) %}
CASE WHEN {{ digits }} NOT LIKE '%.%' OR {{ d.is_long(digits) }} THEN {{ digits }} ELSE {{ d.number_text(x, Family.FLOAT) }} END
{%- endmacro %}

{# No type prints with an offset, so a string that has one stays as it is. #}
{% macro in_utc(text) %}{{ text }}{% endmacro %}

{% macro as_single(x) %}CAST({{ x }} AS FLOAT){% endmacro %}

{# The shortest digits that read back as the same double. MySQL's CAST rounds them to fit 22 characters. #}
{% macro shortest(x) %}SUBSTRING_INDEX(SUBSTRING({{ d.as_text("JSON_ARRAY(%s)" | safe | format(x)) }}, 2), ']', 1){% endmacro %}

{# The engine writes 1e18 and 0.000015 where Python writes 1e+18 and 1.5e-05. #}
{% macro double_text(x) -%}
{% set printed = d.shortest(x) %}
{% set decimals %}SUBSTRING_INDEX({{ printed }}, '.', -1){% endset %}
{% set digits %}TRIM(LEADING '0' FROM {{ decimals }}){% endset %}
CASE WHEN ABS({{ x }}) >= 1e16 THEN REPLACE({{ printed }}, 'e', 'e+')
    WHEN ABS({{ x }}) < 1e-4 AND ABS({{ x }}) >= 1e-15 THEN CONCAT(
        LEFT('-', {{ x }} < 0), TRIM(TRAILING '.' FROM INSERT(CONCAT({{ digits }}, '.'), 2, 0, '.')),
        'e-', LPAD(LENGTH({{ decimals }}) - LENGTH({{ digits }}) + 1, 2, '0'))
    ELSE {{ printed }} END
{%- endmacro %}

{# A cast of anything else is 0, or under a strict sql_mode an error. So is one beyond 1e308. #}
{% macro text_as_double(x) -%}
CASE WHEN {{ x }} REGEXP {{ "^[ ]*[-+]?(([0-9]{1,200}[.]?[0-9]*|[.][0-9]+)([eE](-[0-9]+|[+]?0*[0-9]{1,2}))?|[0-9]([.][0-9]*)?[eE][+]?([12][0-9][0-9]|30[0-7]))[ ]*$" | text }}
    THEN {{ d.as_double("TRIM(%s)" | safe | format(x)) }} END
{%- endmacro %}

{% macro concat(pieces) %}CONCAT({{ pieces | join }}){% endmacro %}

{# MySQL 9.6 has no MD5. #}
{% macro md5(x) %}SHA2({{ x }}, 256){% endmacro %}
{% macro digest(x) %}UNHEX(SHA2({{ x }}, 256)){% endmacro %}

{# A string of unbounded length cannot be indexed. A short one stands for itself, and never for a hash. #}
{% macro text_key(x) %}LEFT(IF(OCTET_LENGTH({{ x }}) < 32, CAST({{ x }} AS BINARY), {{ d.digest(x) }}), 32){% endmacro %}

{# ---- Query shapes ---- #}

{% macro materialized() %}{% endmacro %}

{# A SELECT with a LIMIT is not merged into the one that reads it. It is stored, and indexed as its joins need. #}
{% macro fence() %} LIMIT 18446744073709551615{% endmacro %}
{# HAVING also keeps a subquery from being merged, but lets a reader's filter through. #}
{% macro view_fence(classes) %} HAVING 1 = 1{% endmacro %}

{% macro once(select, name) %}SELECT * FROM ({{ select }}) AS r{{ d.fence() }}{% endmacro %}

{# A join on an expression scans the whole relation for each row, so the keys have to be stored columns. #}
{% macro keyed(relation, names=("value",)) -%}
(SELECT r.*{% for name in names %}, {{ d.text_key(("r." ~ name) | sql) }} AS {{ name | sql }}_key{% endfor %} FROM {{ relation | sql }} AS r{{ d.fence() }})
{%- endmacro %}
{% macro same_text(column, x) %}{{ column | sql }}_key = {{ d.text_key(x | sql) }}{% endmacro %}

{# Grouping by one string of bytes is nearly twice as fast as by several collated ones. UTF-8 has no byte FE or FF. #}
{% macro group_packs(rows, packs, n, floats) %}
{% set packed = (["label" | sql] + packs[0]) | reject("in", floats) | list %}
SELECT {% for x in floats %}r.{{ x }}, {% endfor %}r.n
    {%- for x in packed %},
    {% set part %}NULLIF(SUBSTRING_INDEX(SUBSTRING_INDEX(r.pack, X'FF', {{ loop.index }}), X'FF', -1), X'FE'){% endset %}
    {{ d.as_text(part) }} AS {{ x }}
    {%- endfor %}

FROM (
    SELECT {% for x in floats %}r.{{ x }}, {% endfor %}{{ n }} AS n,
        CONCAT_WS(X'FF'{% for x in packed %}, IFNULL(CAST(r.{{ x }} AS BINARY), X'FE'){% endfor %}) AS pack
    FROM ({{ rows }}) AS r
    GROUP BY pack{% for x in floats %}, r.{{ x }}{% endfor %}

) AS r
{% endmacro %}

{% macro rows(columns, values, empty) -%}
SELECT {% for name, family in columns.items() %}{{ between(loop, ", ") }}{{ _cast(("v." ~ name) | sql, family) }} AS {{ name | sql }}{% endfor %}

FROM {{ d.values(columns | map("sql") | join, values) }}{% if empty %} WHERE 1 = 0{% endif %}{{ d.fence() }}
{%- endmacro %}
{% macro values(names, rows) %}(VALUES {{ rows }}) AS v ({{ names }}){% endmacro %}

{# ---- Text ----
   A list is a JSON array of tokens, none of which needs escaping, and two empty strings that stand for nothing. #}

{# MySQL's LOWER cuts a string short at either of the two letters that grow by a byte. #}
{% macro lower(text) -%}
LOWER(REPLACE(REPLACE({{ text }}, {{ "Ⱥ" | text }}, {{ "ⱥ" | text }}), {{ "Ⱦ" | text }}, {{ "ⱦ" | text }}))
{%- endmacro %}

{# In `replacement`, $1 is the first group. #}
{% macro substitute(text, pattern, replacement) %}REGEXP_REPLACE({{ text }}, {{ pattern | text }}, {{ replacement | text }}){% endmacro %}

{# The same, for a pattern that treats all characters beyond ASCII alike. #}
{% macro substitute_ascii(text, pattern, replacement) %}{{ d.substitute(text, pattern, replacement) }}{% endmacro %}

{% macro tokens(text) -%}
{% set alone = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}" %}
{% set spaced = d.substitute(d.lower(text), "([" ~ alone ~ "])|[^\\x00-\\x7f\\p{L}\\p{M}\\p{N}" ~ alone ~ "]+", " $1 ") %}
{% set padded = d.concat(["' '" | sql, spaced, "' '" | sql]) %}
CONCAT('["', {{ d.substitute_ascii(padded, "[\\x00-\\x2f\\x3a-\\x40\\x5b-\\x60\\x7b-\\x7f]+", '","') }}, '"]')
{%- endmacro %}

{# Each token is followed by the runs that it starts. Those that pass the end finish in a space, and are removed. #}
{% macro grams(list, n) -%}
{% set token = '"([^",]++)"' %}
{% set runs %}{% for size in range(1, n + 1) %}{{ between(loop, ",") }}"{% for i in range(1, size + 1) %}{{ between(loop, " ") }}${{ i }}{% endfor %}"{% endfor %}{% endset %}
{{ d.substitute_ascii(d.substitute_ascii(list, token ~ "(?=" ~ ("(?:," ~ token ~ ")?") * (n - 1) ~ ")", runs), ',"[^",]*+(?<=[ ])"()', "$1") }}
{%- endmacro %}

{% macro json_items(list) -%}
JSON_TABLE({{ list }}, '$[*]' COLUMNS (token LONGTEXT CHARACTER SET utf8mb4 COLLATE {{ dialect.collation }} PATH '$'))
{%- endmacro %}

{# The same, for a list that reads an outer row. JSON_TABLE cannot, from within a subquery of its argument. #}
{% macro items(list) %}(SELECT {{ list }} AS tokens) AS l CROSS JOIN {{ d.json_items("l.tokens" | sql) }}{% endmacro %}

{% macro distinct_items(list) -%}
(SELECT JSON_ARRAY_APPEND(JSON_KEYS(JSON_OBJECTAGG(j.token, 0)), '$', {{ "" | text }}) FROM {{ d.json_items(list) }} AS j)
{%- endmacro %}

{% macro list_length(list) %}(JSON_LENGTH({{ list }}) - 2){% endmacro %}

{% macro explode(relation, carry, list) -%}
SELECT {% for x in carry %}{{ x }}, {% endfor %}j.token FROM {{ relation }} AS r CROSS JOIN {{ d.json_items(list) }} AS j WHERE LENGTH(j.token) > 0
{%- endmacro %}

{# The JOIN that brings each row one row of `sums`, by name, over `rows` that depend on it. #}
{% macro lateral(sums, rows, alias) -%}
LEFT JOIN LATERAL (
    SELECT {% for name, x in sums.items() %}{{ between(loop, ", ") }}{{ x }} AS {{ name }}{% endfor %}

    FROM {{ rows }}
) AS {{ alias }} ON 1 = 1
{%- endmacro %}

{# ---- Statements ---- #}

{# Servers that replicate in a group refuse a table without a primary key. #}
{% macro _row_key() %}sqlnb_row BIGINT NOT NULL AUTO_INCREMENT INVISIBLE PRIMARY KEY{% endmacro %}
{% macro _comment(mark) %}COMMENT '{{ mark | sql }}'{% endmacro %}

{% macro create_store(name, columns, mark) -%}
CREATE TABLE {{ name }} (
{% for column, family in columns.items() %}
    {{ column | sql }} {% if family != Family.TEXT %}{{ ("BIGINT" if family == Family.INTEGER else "DOUBLE") | sql }}{% elif column in ("part", "kind") %}VARCHAR(64){% else %}LONGTEXT{% endif %},
{% endfor %}
    {{ _row_key() }},
    KEY (part, term)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE {{ dialect.collation }} {{ _comment(mark) }}
{%- endmacro %}

{% macro create_table(name, select, mark) %}CREATE TABLE {{ name }} ({{ _row_key() }}) {{ _comment(mark) }} AS
{{ select }}{% endmacro %}

{# A view takes no comment, so its mark is the alias that its definition ends in. #}
{% macro create_view(name, select, mark, invoker) -%}
CREATE SQL SECURITY {{ ("INVOKER" if invoker else "DEFINER") | sql }} VIEW {{ name }} AS SELECT * FROM (
{{ select }}
) AS {{ mark | name }}
{%- endmacro %}
{% macro mark(kind, name, mark) %}{% endmacro %}

{% macro rename(pairs) %}RENAME TABLE {% for old, new in pairs %}{{ between(loop, ", ") }}{{ old }} TO {{ new }}{% endfor %}{% endmacro %}

{# A relation of the rows that `variables` hold as JSON. `widths` are the most characters in each text column. #}
{% macro held_rows(variables, columns, widths) %}
({% for variable in variables %}
{{ between(loop, "UNION ALL ") }}SELECT * FROM JSON_TABLE({{ variable }}, '$[*]' COLUMNS (
{% for name, family in columns.items() %}
    {{ between(loop, ", ") }}{{ name | name }}
    {%- if family != Family.TEXT %} {{ ("BIGINT" if family == Family.INTEGER else "DOUBLE") | sql }}
    {%- else %} {% if widths[name] <= 255 %}VARCHAR({{ widths[name] }}){% else %}LONGTEXT{% endif %} CHARACTER SET utf8mb4 COLLATE {{ dialect.collation }}
    {%- endif %} PATH '$[{{ loop.index0 }}]'
{% endfor %}
)) AS j
{% endfor %})
{% endmacro %}

{# ---- The catalog ---- #}

{% macro objects(schema, marks) %}
{% set place %}
{% if schema is none %}NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys'){% else %}= {{ dialect.string(schema) }}{% endif %}
{% endset %}
SELECT table_schema, table_name, 'TABLE', table_comment
FROM information_schema.tables
WHERE table_schema {{ place }} AND table_type NOT IN ('VIEW', 'SYSTEM VIEW', 'TEMPORARY')
UNION ALL
SELECT table_schema, table_name, 'VIEW',
    CASE{% for mark in marks %} WHEN view_definition LIKE '%) `{{ mark | sql }}`' THEN '{{ mark | sql }}'{% endfor %} WHEN COALESCE(LENGTH(view_definition), 0) > 0 THEN 'other' END
FROM information_schema.views
WHERE table_schema {{ place }}
{% endmacro %}

{% macro keys(schema, table) %}
SELECT MIN(column_name) FROM information_schema.statistics
WHERE table_schema = {{ dialect.string(schema) }} AND table_name = {{ dialect.string(table) }} AND non_unique = 0
GROUP BY index_name
HAVING COUNT(*) = 1
{% endmacro %}

{# One row, even of an empty relation, that shows what a result's description leaves out. A column's
   character set tells bytes from text, and an unsigned integer beside -1 becomes a decimal. #}
{% macro probe(relation, numbers, strings) %}
SELECT 1{% for x in numbers %}, COALESCE(src.{{ x | name }}, -1){% endfor %}{% for x in strings %}, CHARSET(src.{{ x | name }}){% endfor %}

FROM (SELECT 1) AS one
LEFT JOIN (SELECT * FROM {{ relation }} AS src LIMIT 0) AS src ON 1 = 1
{% endmacro %}
