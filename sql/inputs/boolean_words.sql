{# Returns: an expression: 'true' or 'false' for the usual ways to write them in `text`, else NULL. #}
CASE
{% for truth, spellings in words.items() %}
    WHEN LOWER({{ d.trim_spaces(text) }}) IN ({{ spellings | map("text") | join }}) THEN {{ truth | text }}
{% endfor %}
END
