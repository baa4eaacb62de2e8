{# Returns: a WITH clause that ends in sqlnb_scores: each input row's carried columns, and for each class k
     weight<k>  ln prior + the sum of its features' log likelihoods
     zeros<k>   how many of those factors were 0, if any can be
   Each feature is one join, to its weights with a column for each class, so rows need no key.
   Engines limit the joins and addends of a SELECT, so a wide model takes several `stages`. #}
{% include "input.sql" %}
{% for stage in stages %},
{{ stage.name }} AS (
{% include "sums.sql" %}

)
{%- endfor %}
