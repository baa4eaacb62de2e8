{# Returns: for each publication that has some rows of `table`, the fields of `Published` in
   sqlnb/engines/postgresql/replication.py. A publication lists a partitioned table by its root or by its leaves. #}
WITH family AS (
    {{ own.partition_tree(table) }}
    UNION
    SELECT relid FROM pg_partition_ancestors({{ own.oid(table) }})
)
SELECT DISTINCT p.pubname, p.pubdelete, p.pubtruncate,
    NOT EXISTS (
        SELECT FROM pg_catalog.pg_class AS leaf
        WHERE leaf.oid IN ({{ own.partition_tree(table) }}) AND leaf.relkind = 'r' AND NOT EXISTS (
            SELECT FROM pg_catalog.pg_index AS i
            WHERE i.indrelid = leaf.oid AND i.indimmediate
                AND CASE leaf.relreplident WHEN 'i' THEN i.indisreplident WHEN 'n' THEN false ELSE i.indisprimary END
        )
    ) AS keyed,
    EXISTS (
        SELECT FROM pg_catalog.pg_trigger
        WHERE tgrelid IN ({{ own.partition_tree(table) }}) AND tgtype & 8 <> 0 AND tgenabled <> 'D'
    ) AS watches_deletes,
    EXISTS (
        SELECT FROM pg_catalog.pg_replication_slots WHERE database = current_database() AND plugin = 'pgoutput'
    ) AS subscribed
FROM family AS f
JOIN pg_catalog.pg_class AS c ON c.oid = f.relid
JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace
JOIN pg_catalog.pg_publication_tables AS t ON t.schemaname = n.nspname AND t.tablename = c.relname
JOIN pg_catalog.pg_publication AS p ON p.pubname = t.pubname
ORDER BY p.pubname
