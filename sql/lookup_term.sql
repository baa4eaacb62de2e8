{# Returns: one term's rows of sqlnb_lookup, from lookup.sql, with `key` in place of the value. #}
SELECT {{ d.with_value(key) }} FROM sqlnb_lookup AS w WHERE w.term = {{ term }}
