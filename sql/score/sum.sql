{# Returns: a WITH clause that ends in sqlnb_scores: each input row's carried columns, and for each class k
     evidence<k>  its score: ln prior + the sum of its features' log likelihoods
     zeros<k>     how many of those factors were 0, if any can be
   The joins come from the long or the wide shape. #}
{% from "score/stages.sql" import in_stages %}
{% include "score/rows.sql" %}
{{- in_stages(stages, model.columns, carry, "sqlnb_rows", "sqlnb_scores", select, barrier, bulk) }}
