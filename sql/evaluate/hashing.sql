{# One value that is equal only where all of `xs` are. #}
{% macro row_hash(xs) -%}
{% set parts = [] %}
{% for x in xs %}
    {% set part %}COALESCE({{ d.as_text(x) }}, '~'){% endset %}
    {% do parts.extend([part, "|" | text]) %}
{% endfor %}
{% set hashes = [] %}
{% for some in parts | batch(100) %}{% do hashes.append(d.md5(d.concat(some))) %}{% endfor %}
{{ hashes[0] if hashes | length == 1 else d.md5(d.concat(hashes)) }}
{%- endmacro %}
