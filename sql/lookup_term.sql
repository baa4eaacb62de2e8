{# Returns: one term's rows of sqlnb_lookup, from lookup.sql, with `key` in place of the value. #}
{{ d.select_replacing("w" | sql, key, "value" | sql, "term" | sql) }} FROM sqlnb_lookup AS w WHERE w.term = {{ term }}
