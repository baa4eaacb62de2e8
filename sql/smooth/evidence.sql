{# Returns: what scoring reads: part, term, value, known, k, evidence, zeros, mean, scale.
     'constant', 'base', 'evidence'  the rows of methods.sql. `k` numbers the class, and is -1 for every class
     'spelling'                      match/spellings.sql. `term` numbers the column, and `value` is normalised
   A revision stores these rows. A live model, and one of format 1, runs this SELECT in each statement.
   The state of a `live` model counts its table whenever it is read, so it is read once, if the engine can. #}
{% set no_number = d.null(Family.FLOAT) %}
{% set part %}
CASE WHEN m.denominator IS NULL THEN 'constant' WHEN m.value IS NULL THEN 'base' ELSE 'evidence' END
{%- endset %}
{% if live %}
{{ d.with_once() }} sqlnb_live AS {{ d.materialized() }}({{ d.once(("SELECT * FROM " ~ state) | sql, "sqlnb_live") }})
{% set counts = "sqlnb_live" | sql %}
{% set state = counts %}
{% endif %}
SELECT
    {{ d.as_text(part) }} AS part, {{ d.as_integer("m.term" | sql) }} AS term, m.value,
    {{ d.null(Family.TEXT) }} AS known, COALESCE(k.k, -1) AS k,
    m.evidence, {{ d.as_double("m.zeros" | sql) }} AS zeros, m.mean, m.scale
FROM (
{% include "smooth/methods.sql" %}

) AS m
{{ d.matched_left_join() }} {{ d.keyed("(" ~ labels ~ ")", ["label"]) }} AS k ON {{ d.same_text("k.label", "m.label") }}
{% if categories or aliases %}
UNION ALL
SELECT
    {{ "spelling" | text }} AS part, s.feature AS term, s.normalised AS value, s.known, -1 AS k,
    {{ no_number }} AS evidence, {{ no_number }} AS zeros, {{ no_number }} AS mean, {{ no_number }} AS scale
FROM (
{% include "match/spellings.sql" %}

) AS s
{% endif %}
