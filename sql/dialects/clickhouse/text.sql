{# lowerUTF8 alone would turn İ into two characters, and a final Σ into ς. #}
{% macro lower(text) %}lowerUTF8(replaceAll(replaceAll({{ text }}, 'İ', 'i'), 'Σ', 'σ')){% endmacro %}
{% macro composed(text) %}normalizeUTF8NFC({{ text }}){% endmacro %}

{# Whether a dot matches a line break differs between functions and between releases. #}
{% macro substitute(text, pattern, replacement) -%}
replaceRegexpAll({{ text }}, {{ ("(?-s)" * ("." in pattern.replace("[.]", "")) ~ pattern) | text }},
    {{ replacement.replace("$", "\\") | text }})
{%- endmacro %}

{# Few strings hold any of the pairs, so one search spares most of them all the replacing. #}
{% macro replace_each(text, pairs) -%}
{% set listed = [] %}{% for old, new in pairs.items() %}{% do listed.append(old ~ "=" ~ new) %}{% endfor %}
arrayMap(t -> CASE WHEN match(t, {{ "|".join(pairs) | text }})
    THEN arrayFold((s, pair) -> replaceAll(s, splitByChar('=', pair)[1], splitByChar('=', pair)[2]),
        arrayFilter(pair -> position(t, splitByChar('=', pair)[1]) > 0, {{ dialect.array(listed, Family.TEXT) }}),
        CAST({{ own.or_empty("t" | sql) }} AS String))
    ELSE t END, [{{ text }}])[1]
{%- endmacro %}

{# Text in ASCII needs no pattern: `tokens` splits it at whatever is no letter or digit. #}
{% macro tokens(text, rules) -%}
{% set alone, whole = unicode.ALONE ~ rules.emoji, own.or_empty(text) %}
{% set word = "[^\\P{L}%s]|[^\\P{M}%s]|[^\\P{N}%s]".replace("%s", unicode.ALONE) %}
if({{ d.is_ascii(whole) }}, tokens(lower({{ whole }})),
    extractAll({{ own.or_empty(d.casefolded(text, rules, paired=true)) }},
        {{ (rules.flag ~ "[" ~ alone ~ "]|(?:" ~ word ~ ")+") | text }}))
{%- endmacro %}

{% macro character_runs(text, n, rules) -%}
arrayMap(m -> arrayConcat({% for size in range(1, n + 1) %}{{ between(loop, ", ") }}ngrams(m, {{ size }}){% endfor %}),
    [{{ own.or_empty(d.marked(text, rules)) }}])[1]
{%- endmacro %}

{# A lambda would be given a copy of the list for each item, so shifted copies are zipped. #}
{% macro grams(list, n) -%}
arrayMap(t -> arrayConcat(t
    {%- for size in range(2, n + 1) %}, arrayMap((w{{ range(size) | join(", w") }})
        -> concat(w{{ range(size) | join(", ' ', w") }})
        {%- for i in range(size) %}, arraySlice(t, {{ i + 1 }}, greatest(length(t) - {{ size - 1 }}, 0)){% endfor %})
    {%- endfor %}), [{{ list }}])[1]
{%- endmacro %}

{% macro distinct_items(list) %}arrayDistinct({{ list }}){% endmacro %}
{% macro list_length(list) %}toInt32(length({{ list }})){% endmacro %}
{% macro list_items(list) -%}
arrayMap(item -> toValidUTF8(assumeNotNull(item)),
    arrayFilter(item -> item IS NOT NULL, CAST({{ list }} AS Array(Nullable(String)))))
{%- endmacro %}

{% macro explode(relation, carry, list) -%}
SELECT {% for x in carry %}{{ x }}, {% endfor %}arrayJoin({{ list }}) AS token FROM {{ relation }} AS r
{%- endmacro %}

{% macro bag(list, stop_words) -%}
arraySort({% if stop_words %}arrayFilter(token -> token NOT IN ({{ dialect.texts(stop_words) }}), {{ list }})
    {%- else %}{{ list }}{% endif %})
{%- endmacro %}
