{% set table, aside = dialect.table(view), dialect.table(spare) %}
{{ d.rename([(table, aside), (aside, table)]) }}
