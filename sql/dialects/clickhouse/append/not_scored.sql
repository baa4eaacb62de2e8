{# NOT EXISTS would scan the scored rows once for each row. For NOT IN, their keys are indexed first. #}
{% include "append/not_in.sql" %}
