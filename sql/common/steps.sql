{# Returns: a WITH clause of `steps` that lead from `source` to sqlnb_step0. Each selects from the one before.
   They are not nested, as SQLite's parser has a small stack. sqlnb/core/sharing.py says what they are for. #}
WITH
{% for step in steps %}
sqlnb_step{{ loop.revindex0 }} AS (
    SELECT {{ step | join(",\n        ") }}
    FROM {% if loop.first %}{{ source }} AS src{{ first or barrier }}
        {%- else %}sqlnb_step{{ loop.revindex }} AS src{{ barrier }}{% endif %}

){% if not loop.last %},{% endif %}

{% endfor %}
