{# Returns: the SELECT of one `step` of model.sql, with these `columns`, for a model's `table`. #}
{% import "smooth/model.sql" as model with context %}
{% if step == "classes" %}
{{ model.classes() }}
{% elif step == "values" %}
{{ model.with_stored(table) }}{{ model.of_values() }}
{# A reader of one term can then skip the blocks of the others. #}
ORDER BY c.term ASC
{% else %}
{{ model.with_stored(table) }}{{ model.with_sums() }}{{ model.sums(columns, wanted) }}
{% endif %}
