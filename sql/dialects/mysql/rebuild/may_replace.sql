{% set table, aside = dialect.table(view), dialect.table(spare) %}
{{ own.rename([(table, aside), (aside, table)]) }}
