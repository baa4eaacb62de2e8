{# Returns: one row if `text` is HTML in any row of `source`. #}
{% call(source) scan(source, d.barrier()) %}
SELECT 1 AS found FROM {{ source }} AS src WHERE {{ d.is_html(text) }} LIMIT 1
{% endcall %}
