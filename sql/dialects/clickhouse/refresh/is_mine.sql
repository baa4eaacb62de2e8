{# Only a user with the right SET DEFINER can name another as a view's definer. The list of columns comes before it,
   and a name there may hold any text, so that is passed over token by token. An embedded engine may name no user. #}
{% set quoted = "`(?:[^`\\\\]|\\\\.)*`|'(?:[^'\\\\]|\\\\.)*'" %}
SELECT 1
FROM system.tables
WHERE database = {{ view.schema[0] | text }} AND name = {{ view.name | text }} AND (
    currentUser() = '' OR extract(create_table_query,
        {{ ("^(?:[^`']|" ~ quoted ~ ")*? DEFINER = (" ~ quoted ~ "|[^ ]+) SQL SECURITY ") | text }}
    ) IN (currentUser(), '`' || currentUser() || '`'))
