{# Returns: all the rows of a model, with these `columns`, from its `settings`, its counts and any `aliases`. #}
{% from "common/formulas.sql" import padded %}
{% import "smooth/model.sql" as model with context %}
{{ model.with_values(settings, counting) }}{{ model.with_sums() }}
{{ padded("sqlnb_state", schema.SMALL, columns) }}
{% if methods %}
UNION ALL
{{ padded(values, schema.VALUES, columns) }}
{% endif %}
UNION ALL
{{ model.sums(columns) }}
{% if aliases %}
UNION ALL
{{ padded(aliases, schema.SPELLINGS, columns) }}
{% endif %}
