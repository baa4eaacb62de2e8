{# Two transactions may both insert, but of two that comment on one table, the second fails. #}
{{ d.mark("TABLE" | sql, table, mark) }}
