{# Returns: the rows of `relation` whose key is not in the table `scored`.
   Reads:   `new`, the key's parts in a row `src`, and `old`, the same in a row `scored`. #}
SELECT src.*
FROM {{ relation }} AS src
WHERE {% for x in new %}{{ x }} IS NOT NULL AND {% endfor %}{% include "append/not_scored.sql" %}
