{# The softmax and the ranking of decide.sql, over a row for each class, which has `s.k` and `s.label`.
   Each step is some aggregates over those rows, by name, which later steps read as <row>.<name>. The last has, for each
   rank, `choice<rank>` and `probability<rank>`. A choice is -1 where the classes are too few. #}
{% from "common/formulas.sql" import impossible, reaches, tied_with %}

{% macro first_with(merit, most) %}MIN(CASE WHEN {{ merit }} >= {{ tied_with(most) }} THEN s.k END){% endmacro %}

{# Adds the `steps` that find class<rank>: the one of most `merit` that no earlier rank has. #}
{% macro next_choice(steps, merit, row, rank) %}
{% set unchosen -%}
{% if rank == 1 %}{{ merit }}
{%- else %}CASE WHEN s.k NOT IN ({{ row }}.class{{ range(1, rank) | join(", " ~ row ~ ".class") }}) THEN {{ merit }} END
{%- endif %}
{%- endset %}
{% set most %}MAX({{ unchosen }}){% endset %}
{% do steps.append({("most" ~ rank) | sql: most}) %}
{% do steps.append({("class" ~ rank) | sql: first_with(unchosen, row ~ ".most" ~ rank)}) %}
{% endmacro %}

{# The FROM clause of the last step. #}
{% macro in_order(rows, sums) %}{{ rows }}{% endmacro %}

{# Calls its caller with the steps before the last, the last, and a class's probability after them.
   `sums` has a class's score by field. #}
{% macro steps(sums, row, decision, costs, top) %}
{% set steps, row = [], row | sql %}
{% macro step(name) %}{% do steps.append({name | sql: caller()}) %}{% endmacro %}
{% macro over_classes(function, x) %}{{ function | sql }}({{ x }}){% endmacro %}

{# Only the classes with the fewest factors of 0 compete. #}
{% set score -%}
{% if "zeros" in sums -%}
CASE WHEN {{ sums.zeros }} <= {{ row }}.fewest THEN {{ sums.evidence }} ELSE {{ impossible() }} END
{%- else %}{{ sums.evidence }}{% endif %}
{%- endset %}
{% set unnormalised = d.exp((score ~ " - " ~ row ~ ".best") | sql) %}
{% if "zeros" in sums %}
    {% call step("fewest") %}MIN({{ sums.zeros }}){% endcall %}
{% endif %}
{% call step("best") %}MAX({{ score }}){% endcall %}

{# The costs need the probability of each actual class that they name. #}
{% set totals, actuals = {"total" | sql: over_classes("SUM", unnormalised)}, [] %}
{% for extras in (costs or {}).values() %}{% for actual in extras if actual not in actuals %}
    {% set share %}SUM(CASE WHEN s.label = {{ actual | text }} THEN {{ unnormalised }} ELSE 0 END){% endset %}
    {% do totals.update({("actual" ~ actuals | length) | sql: share}) %}
    {% do actuals.append(actual) %}
{% endfor %}{% endfor %}
{% do steps.append(totals) %}

{% macro merit(rank) -%}
{% if costs -%}
({{ unnormalised }} - CASE s.label
    {%- for predicted, extras in costs.items() %}

    WHEN {{ predicted | text }} THEN 0
        {%- for actual, extra in extras.items() %} + {{ extra | double }} * {{ row }}.actual{{ actuals.index(actual) }}
        {%- endfor %}
    {%- endfor %} ELSE 0 END) / {{ row }}.total
{%- elif decision.threshold is not none and rank == 1 -%}
CASE WHEN s.label <> {{ decision.positive | text }} THEN {{ score }}
    WHEN {{ reaches(unnormalised ~ " / " ~ row ~ ".total", decision.threshold) }} THEN -2 * {{ impossible() }}
    ELSE 2 * {{ impossible() }} END
{%- else %}{{ score }}{% endif %}
{%- endmacro %}

{% set results = {} %}
{% for rank in range(1, top + 1) %}
    {% set likeliest = rank == 1 and not costs and decision.threshold is none %}
    {% set choice = (row ~ ".class" ~ rank) | sql %}
    {% if likeliest %}
        {% do totals.update({"class1" | sql: first_with(score, row ~ ".best")}) %}
    {% else %}
        {% do next_choice(steps, merit(rank), row, rank) %}
    {% endif %}
    {% set number %}COALESCE(MAX(CASE WHEN s.k = {{ choice }} THEN s.k END), -1){% endset %}
    {% set probability -%}
        MAX(CASE WHEN s.k = {{ choice }} THEN {{ 1 if likeliest else unnormalised }} / {{ row }}.total END)
    {%- endset %}
    {% do results.update({("choice" ~ rank) | sql: number, ("probability" ~ rank) | sql: probability}) %}
{% endfor %}
{{ caller(steps, results, (unnormalised ~ " / " ~ row ~ ".total") | sql) }}
{% endmacro %}

{# The result's columns for one rank, from that rank's `choice` and `probability`. #}
{% macro ranked_columns(model, choice, probability, label_type, decision, names) -%}
{% set label -%}
(SELECT c.label FROM {{ model.relation }} AS c WHERE c.part = 'constant' AND c.term = 0 AND c.k = {{ choice }})
{%- endset %}
{% set typed, least = d.label_as(d.default_collation(label), label_type), decision.min_probability %}
{% if least %}CASE WHEN {{ reaches(probability, least) }} THEN {{ typed }} END{% else %}{{ typed }}{% endif %}
    AS {{ names[0] | name }},
CASE WHEN {{ choice }} >= 0 THEN {{ probability }} END AS {{ names[1] | name }}
{%- endmacro %}

{# The result's SELECT list: the `kept` columns, then each rank's.
   The caller gives a column of the last step by name. #}
{% macro result_columns(model, kept, output, label_type, decision) %}
{% for x in kept %}{{ x }}, {% endfor %}

{% for prediction in output.predictions %}
    {% set names = [prediction, output.probabilities[loop.index0]] %}
{{ between(loop, ", ") }}{{ ranked_columns(
    model, caller("choice" ~ loop.index), caller("probability" ~ loop.index), label_type, decision, names) }}
{% endfor %}
{% endmacro %}
