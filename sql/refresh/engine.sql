{# How an engine runs a `Recount` of jobs/recount.py with no help from Python. An engine that can has its own copy of
   this file, with these macros:
     rows(source)           the relation to count. `source` is the model's table or query
     centre(cell)           one column of the row of centres.sql
     counts(table)          the relation that holds the new counts, beside the model `table`
     type_of(x, type)       with `typed_columns`: a string that changes with the type of the column `x`, now `type`
     any_float(xs)          without them: whether one of these cells is a float
     new_revision(), now()  a random string; the time in ISO 8601
     script(recount)        statements for any client, less the last semicolon
     whole(statements)      a script that has those among its statements. It changes nothing unless they all succeed,
                            even in a client that carries on after an error
     procedure(recount)     the body of <model>_refresh(), if the engine has procedures. Empty if it cannot be had #}
