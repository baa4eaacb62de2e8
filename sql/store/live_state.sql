{# Returns: a live model's state: the `columns` of some `parts`, each a relation and the columns that it has. #}
{% from "common/formulas.sql" import padded %}
{% for relation, present in parts %}
{{ between(loop, "UNION ALL ") }}{{ padded(relation, present, columns) }}
{% endfor %}
