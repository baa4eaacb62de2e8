{# Hints for an engine's planner. They change no answer, so a new engine can leave them all until a statement is slow,
   or meets a limit of that planner. #}

{# At the end of a SELECT: do not copy its expressions into each place that reads them. #}
{% macro barrier() %}{% endmacro %}
{# The same in a view that scores this many classes, where a filter on the rows has to reach the table. #}
{% macro view_barrier(classes) %}{{ d.barrier() }}{% endmacro %}
{# After SELECT, where a view has to have a barrier, for an engine whose `view_barrier` cannot be one. #}
{% macro view_select() %}{% endmacro %}

{# A SELECT that may have many rows, whatever the planner guesses. It has no more than `most`, if that is known. #}
{% macro many(select, most=none) %}{{ select }}{% endmacro %}
{# The same in a view that joins dozens of them. #}
{% macro many_in_view(select) %}{{ d.many(select) }}{% endmacro %}

{# A relation that the planner should take for far larger than it seems, and so stream past the other side of a join. #}
{% macro overrated(relation) %}{{ relation }}{% endmacro %}

{# After the SELECT that joins the rows to these small relations. #}
{% macro join_hints(aliases) %}{% endmacro %}

{# A LEFT JOIN whose reader drops any row that has no left side, so a FULL JOIN will do. #}
{% macro matched_left_join() %}LEFT JOIN{% endmacro %}

{# A relation that is joined on these strings, and the condition for one of them: `column` is the relation's. #}
{% macro keyed(relation, names=("value",)) %}{{ relation | sql }}{% endmacro %}
{% macro keyed_join() %}JOIN{% endmacro %}
{% macro same_text(column, x) %}{{ column | sql }} = {{ x | sql }}{% endmacro %}
{% macro join_on_text(relation, alias, x) -%}
LEFT JOIN {{ d.keyed("(" ~ relation ~ ")") }} AS {{ alias }} ON {{ d.same_text(alias ~ ".value", x) }}
{%- endmacro %}

{# What a join compares in place of a string, for an engine that cannot index long ones. #}
{% macro text_key(x) %}{{ x }}{% endmacro %}

{# What the model table's index holds of a value. #}
{% macro index_key(x) %}{{ x }}{% endmacro %}

{# The condition that finds a stored value by the model table's index, and a join that takes its left side first. #}
{% macro indexed_text(column, x) %}{{ column }} = {{ x }}{% endmacro %}
{% macro ordered_join() %}JOIN{% endmacro %}

{# A relation of long documents in its column `name`, which may gain rows in which that is NULL. #}
{% macro in_slices(relation, name) %}{{ relation }}{% endmacro %}

{# A long expression, of which a SELECT may have many. #}
{% macro compiled_apart(x) %}{{ x }}{% endmacro %}

{# The SELECT of the caller, a UNION with these `columns`, that is about to be joined. #}
{% macro joinable(columns) %}{{ caller() }}{% endmacro %}
