{# A caller's transaction may keep a snapshot from before the last append, whatever lock it takes. #}
CREATE UNIQUE INDEX ON {{ table }} ({{ key | map("name") | join }})
