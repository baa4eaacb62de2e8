{# Returns: the JOIN that brings each row `r` the weights of its `code`, which is always among the `size` that `relation` has.
   The modulo changes no code. It tells the planner their range, so that it indexes an array and hashes nothing. #}
JOIN ({{ d.select_replacing("w" | sql, ("w.value % " ~ size) | sql, "value" | sql) }} FROM ({{ relation }}) AS w) AS {{ alias }} ON {{ alias }}.value = {{ code }}
