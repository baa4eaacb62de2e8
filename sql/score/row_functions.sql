{# The parts of <model>_predict_row and <model>_explain_row. An engine whose rebuild/routines.sql has the kind FUNCTION
   has its own copy of this file, with the macros that sqlnb/store/function.py calls. PostgreSQL's is the example. #}
