{# The routines of sqlnb/store/routine.py. An engine that has any lists their `kinds` in its own copy, and defines:
     heading(routine, name)        a SELECT of the heading, if there is a routine of that name
     lacking_right(routine)        a SELECT of what the user lacks to create it, or nothing
     create(routine, body, exists, moved, add)
                                   calls `add` with each statement. `moved` is the message for one that was renamed
     callers(routine, name, mark)  a SELECT of what calls it, in words, or nothing
     drop(routine, name)
     source()                      for a macro or parameterised view, the relation that it is given
   If its CREATE cannot be rolled back, it also defines alterations(routine) and grants(routine). Each is a SELECT of
   the statements that put those back. #}
{% set kinds = [] %}
