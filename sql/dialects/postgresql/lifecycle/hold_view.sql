{# It also locks the view. Readers lock that before the model, and a writer that did not could deadlock with them. #}
ALTER VIEW {{ dialect.table(view) }} SET (security_invoker = true)
