"""The statements of sql/score/, which score rows. plan.py decides how, and statements.py puts them together."""
