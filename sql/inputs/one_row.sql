{# Returns: a relation of one row, from strings and lists of strings by column. #}
(SELECT
{%- for name, value in values.items() %}{{ between(loop, ",") }}
    {% if value is none %}NULL{% elif value is string %}{{ value | text }}
    {%- else %}[{{ value | map("text") | join }}]{% endif %} AS {{ name | name }}
{%- endfor %})
