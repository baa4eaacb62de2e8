"""The statements of sql/score/, which score rows. statements.py puts them together, in a shape from shapes.py."""
