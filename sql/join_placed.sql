{# Returns: the JOIN that brings each row `r` the weights at its `place`, which is always among the `size` rows of `relation`. #}
JOIN ({{ d.numbered(relation, size) }}) AS {{ alias }} ON {{ alias }}.place = {{ place }}
