{# Returns: the database, name and definition of each view that may read `state`. #}
SELECT database, name, as_select FROM system.tables WHERE engine = 'View' AND comment = {{ mark | text }}
