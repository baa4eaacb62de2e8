{# NOT EXISTS would scan the scored rows once for each row. For NOT IN, their keys are indexed first. #}
{% include "lifecycle/not_in.sql" %}
